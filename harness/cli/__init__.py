"""The command line, with a thin file for each command."""
