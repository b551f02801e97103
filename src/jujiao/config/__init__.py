"""The settings and word lists: reading them, noticing edits, and changing them."""
