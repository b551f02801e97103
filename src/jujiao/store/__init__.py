"""The truth of a collection: the captures' bytes in WARC files, and all state in SQL."""
