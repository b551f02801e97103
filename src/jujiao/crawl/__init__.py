"""The crawler: what is fetched next, and how it becomes a stored page."""
