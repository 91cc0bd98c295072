"""Runs as tables, web pages, archives and videos."""
