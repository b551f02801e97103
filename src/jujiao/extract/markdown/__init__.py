"""Writes the lines of a page as Markdown, and divides them into sections."""
