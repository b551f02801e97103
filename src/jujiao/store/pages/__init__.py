"""Stored pages: writing them, reading them, and what is derived from them."""
