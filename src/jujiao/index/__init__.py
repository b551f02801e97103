"""The search index: what is stored for a page, what can be asked, and the engines."""
