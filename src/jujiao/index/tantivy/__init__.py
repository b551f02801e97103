"""The embedded index, in a folder of the collection."""
