"""The index of a cluster, on an OpenSearch server."""
