import json

import pytest

from jujiao.core.errors import JujiaoError
from jujiao.index.opensearch.client import Address, OpenSearchClient
from tests.support.sites import Response


@pytest.mark.parametrize(
    ("version", "message"),
    [
        (
            {"distribution": "opensearch", "number": "1.3.20"},
            "1.3.20, and Jujiao needs OpenSearch 2.4",
        ),
        ({"number": "8.11.0"}, "needs OpenSearch 2.4"),
        ({"distribution": "opensearch", "number": "2.19.1"}, "answered 400: no handler"),
    ],
)
def test_a_server_without_points_in_time_is_told_what_is_needed(serve, version, message):
    refusal = Response(json.dumps({"error": "no handler found"}), 400)
    server = serve({"/": json.dumps({"version": version})}, otherwise=refusal)
    with pytest.raises(JujiaoError, match=message):
        OpenSearchClient(Address.of(server.url("/pages"))).ask(
            "POST", "/pages/_search/point_in_time"
        )
