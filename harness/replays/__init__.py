"""All that walks a finished run again."""
