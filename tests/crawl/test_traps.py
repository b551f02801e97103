"""What a crawler that runs for weeks takes for a trap."""

import pytest

from jujiao.core.pages import Capture, Page
from jujiao.crawl.traps import Traps
from jujiao.extract.reader import read
from tests.support.sites import html, prose


@pytest.mark.parametrize("shape", ["/post/{}", "/2024/05/{}"])
@pytest.mark.parametrize("is_barren", [False, True])
def test_a_revisited_page_is_no_repeat_of_itself(shape, is_barren):
    def page(number) -> Page:
        body = html("Post", prose(is_barren or number), [shape.format(number + 1)])
        url = "http://blog.test" + shape.format(number)
        return read(Capture(url, body.encode(), (("Content-Type", "text/html"),)))

    traps, pages = Traps(), [page(number) for number in range(2, 52)]
    for _ in range(2):
        left = [traps.endless(page, page.links) for page in pages]
        assert any(left) == is_barren
