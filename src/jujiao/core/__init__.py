"""Frozen types, settings, URL identity, state changes and errors."""
