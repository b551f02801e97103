"""Following a field: versions, what is new, and the watches that send it."""
