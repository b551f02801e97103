"""From a capture's bytes to a `Page`. Nothing here does I/O."""
