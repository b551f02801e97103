"""The truth of a collection: bytes in WARC files, state in SQL, settings in text."""
