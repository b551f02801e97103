"""Reading files that are not web pages, such as PDF, Word and plain text."""
