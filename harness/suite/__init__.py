"""The benchmark: a fixed study of Clerk, its score, and the check of a published result."""
