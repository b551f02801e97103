"""The web door: read a request, call `Collection`, render HTML, JSON or a feed."""
