"""Which link goes next: one published idea a file."""
