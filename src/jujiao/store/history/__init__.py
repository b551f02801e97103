"""What pages said before, and the log of what has appeared and changed."""
