"""The HTTP interface: it reads a request, calls `Collection`, and renders HTML, JSON or a feed."""
