"""The Model Context Protocol server, by which agents search and read a collection."""
