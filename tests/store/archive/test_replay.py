"""The fields by which a replay tool, such as pywb, finds the page that a revisit stands for."""

from warcio.archiveiterator import ArchiveIterator

from tests.support.sites import Response, html


def test_a_revisit_names_its_original_and_has_no_answer_of_its_own(collection, serve):
    def tagged(request):
        if request.headers["If-None-Match"]:
            return Response(status=304)
        return Response(html("Tagged", links=["/plain"]), headers={"ETag": '"v1"'})

    collection.crawl(serve({"/": tagged, "/plain": html("Plain")}).url())
    for _ in range(2):
        collection.refresh(everything=True)
    fields = {"response": [], "revisit": []}
    for path in collection.folder.glob("warc/*.gz"):
        with path.open("rb") as file:
            for record in ArchiveIterator(file):
                fields[record.rec_type].append(dict(record.rec_headers.headers))
    originals = [(one["WARC-Target-URI"], one["WARC-Date"]) for one in fields["response"]]
    named = [(r["WARC-Refers-To-Target-URI"], r["WARC-Refers-To-Date"]) for r in fields["revisit"]]
    assert sorted(named) == sorted(originals * 2)
    assert [revisit["Content-Length"] for revisit in fields["revisit"]] == ["0"] * 4
