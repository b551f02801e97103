"""Pages that come without the network: imported files, and the archive read again."""
