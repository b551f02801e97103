"""A rendered page is stored as a resource record, which has no HTTP headers of its own."""

from jujiao import Collection
from jujiao.core.pages import Capture
from jujiao.store.archive.warc import capture_in, record_of
from tests.support.browser import needs_chromium
from tests.support.running import found
from tests.support.sites import Response, html, prose


def test_a_resource_record_keeps_the_directives_to_robots():
    directives = ("X-Robots-Tag", "otherbot: none"), ("X-Robots-Tag", "noindex, nofollow")
    headers = ("Content-Type", "text/html"), *directives
    capture = Capture("http://a.test/", b"<p>Text", headers, 200, 1.0, resource=True)
    assert capture_in(record_of(capture)) == capture


@needs_chromium
def test_a_rendered_page_stays_nofollow_after_a_reindex(collection, serve):
    content = f'<p>Rendered {prose(1)} <a href="/other">zebra crossing</a></p>'
    shell = f"<div id=root></div><script>root.innerHTML = '{content}'</script>"
    site = serve(
        {
            "/": html(links=["/app", "/other"]),
            "/app": Response(shell, headers={"X-Robots-Tag": "nofollow"}),
            "/other": html("Other"),
        }
    )
    collection.crawl(site.url())
    assert found(collection, "zebra") == [site.url("/app")]
    collection.reindex()
    assert found(collection, "zebra") == [site.url("/app")]


@needs_chromium
def test_a_rendered_page_outweighs_its_shell_in_an_import(collection, serve, tmp_path):
    script = f"<script>root.innerText = 'Otter {prose(1)}'</script>"
    site = serve({"/": f"<title>App</title><div id=root></div>{script}"})
    collection.crawl(site.url())
    with Collection(tmp_path / "other") as other:
        other.import_paths(collection.folder / "warc")
        assert found(other, "otter") == [site.url()]
