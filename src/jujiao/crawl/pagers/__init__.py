"""Gets past the pagers that a list's own HTML does not open, by fetching more or by guessing."""
