"""Is this page on topic, and how promising are its links? Nothing here does I/O."""
