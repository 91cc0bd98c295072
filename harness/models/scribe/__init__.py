"""The built-in player of Clerk: reading its screen, knowing the answer, and writing down what matters."""
