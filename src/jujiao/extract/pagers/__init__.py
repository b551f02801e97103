"""Finds the further pages of a list, also where only a script knows their addresses."""
