"""Searching: from a typed query to ranked hits, and the help around them."""
