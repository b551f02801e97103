"""Search by meaning: the pages whose vectors lie near a query's."""
