"""The captures' bytes, as WARC files in a folder or on S3."""
