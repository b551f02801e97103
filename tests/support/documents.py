"""Tiny PDF, Word and ZIP files, in Chinese or English, and a short way to read a page."""

import io
import zipfile
from xml.sax.saxutils import escape

from jujiao.core.pages import Capture
from jujiao.extract.reader import read

URL = "http://site.test/dir/page.html"


def read_page(body, url=URL, content_type="text/html", headers=(), wrappers=(), time=0.0):
    body = body.encode() if isinstance(body, str) else body
    headers = (("Content-Type", content_type), *headers) if content_type else tuple(headers)
    return read(Capture(url, body, headers, time=time), wrappers)


def make_pdf(*pages, link="", trailer=""):
    """Each page is a list of lines, and a line is a text or `(text, type size)`."""
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids["
        + " ".join(f"{5 + 2 * number} 0 R" for number in range(len(pages)))
        + "]>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
        "<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts"
        "[<</Type/Font/Subtype/CIDFontType0/BaseFont/STSong-Light"
        "/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 4>>>>]>>",
    ]
    annotation = f"/Annots[<</Subtype/Link/Rect[0 0 9 9]/A<</S/URI/URI({link})>>>>]" * bool(link)
    for lines in pages:
        stream = "\n".join(_show(line, 800 - 24 * row) for row, line in enumerate(lines))
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 900 842]/Contents {len(objects) + 2} 0 R"
            f"/Resources<</Font<</Latin 3 0 R/Han 4 0 R>>>>{annotation}>>",
            f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
        ]
    pdf, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(pdf):010} 00000 n \n"
        pdf += f"{number} 0 obj\n{content}\nendobj\n"
    end = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R{trailer}>>\nstartxref\n{len(pdf)}\n%%EOF"
    return (pdf + table + end).encode()


def _show(line, height):
    text, size = (line, 10) if isinstance(line, str) else line
    font, encoding = ("Latin", "ascii") if text.isascii() else ("Han", "utf-16-be")
    return f"BT /{font} {size} Tf 50 {height} Td <{text.encode(encoding).hex()}> Tj ET"


def make_docx(*paragraphs, extra=()):
    """`extra` holds further members of the archive, as `(name, bytes)`."""
    schemas = "http://schemas.openxmlformats.org"
    runs = "".join(f"<w:p><w:r><w:t>{escape(text)}</w:t></w:r></w:p>" for text in paragraphs)
    members = {
        "[Content_Types].xml": f'<Types xmlns="{schemas}/package/2006/content-types">'
        '<Override PartName="/word/document.xml" ContentType="application/vnd.openxmlformats-'
        'officedocument.wordprocessingml.document.main+xml"/></Types>',
        "_rels/.rels": f'<Relationships xmlns="{schemas}/package/2006/relationships">'
        f'<Relationship Id="r1" Type="{schemas}/officeDocument/2006/relationships/officeDocument"'
        ' Target="word/document.xml"/></Relationships>',
        "word/document.xml": f'<w:document xmlns:w="{schemas}/wordprocessingml/2006/main">'
        f"<w:body>{runs}</w:body></w:document>",
    }
    return make_zip(members | dict(extra))


def make_zip(members, encoding=None):
    """With an encoding, the names are written in it and not labelled, as Windows does."""

    class Unlabelled(zipfile.ZipInfo):
        def _encodeFilenameFlags(self):
            return self.filename.encode(encoding), self.flag_bits

    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            member = (Unlabelled if encoding else zipfile.ZipInfo)(name)
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def assert_sections_cover(page):
    """The sections follow one another from the start of the text and Markdown to their ends."""
    assert "".join(page.text[s.start : s.end] for s in page.sections) == page.text
    parts = [page.markdown[s.markdown_start : s.markdown_end] for s in page.sections]
    assert "".join(parts) == page.markdown
