"""Playing models x rules x seeds as ordinary runs in one folder, under one cap on cost."""
