"""A store that wants the bucket in the host's name. It is reached as a proxy, to need no DNS."""

import os

import pytest

from jujiao.core.errors import JujiaoError
from jujiao.store.archive.s3 import S3Archive
from tests.support.sites import Response

pytest.importorskip("obstore")

LISTING = "<ListBucketResult></ListBucketResult>"
REFUSAL = "<Error><Code>SecondLevelDomainForbidden</Code></Error>"


@pytest.mark.parametrize("variable", ["AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3"])
def test_the_refusal_names_the_option_that_mends_it(serve, monkeypatch, variable):
    def answer(request):
        is_virtual = request.headers["Host"].startswith("pages.")
        return Response(LISTING) if is_virtual else Response(REFUSAL, 403)

    store = serve(otherwise=answer)
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "key")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "secret")
    monkeypatch.setenv("http_proxy", store.origin)
    monkeypatch.setenv(variable, f"http://localhost:{store.port}")
    with pytest.raises(JujiaoError, match=r"end its URL with \?addressing=virtual$"):
        S3Archive("s3://pages/warc").finished_files()
    assert store.asked[-1].startswith(f"http://localhost:{store.port}/pages?")
    assert S3Archive("s3://pages/warc?addressing=virtual").finished_files() == {}
    assert store.asked[-1].startswith(f"http://pages.localhost:{store.port}/?")
