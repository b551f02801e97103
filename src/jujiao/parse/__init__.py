"""Parse workers: child processes that derive all that needs only the page."""
