import pytest

from tests.support.watching import Portal, Webhook


@pytest.fixture
def portal(serve):
    return Portal(serve())


@pytest.fixture
def hook():
    with Webhook() as opened:
        yield opened
