"""An HTML page."""

from selectolax.lexbor import LexborHTMLParser

from jujiao.core import limits
from jujiao.core.pages import Link, Page
from jujiao.core.urls import id_of, resolve
from jujiao.extract.cleaning import clean_line
from jujiao.extract.directives import AGENTS, obey
from jujiao.extract.layout import lay_out


def read_html(url: str, source: str, encoding: str) -> Page:
    tree = LexborHTMLParser(source)
    title = tree.css_first("title")
    layout = lay_out(tree.body or tree.root)
    declared = tree.css_first("base[href]")
    base = (declared and resolve(declared.attributes["href"] or "", url, encoding)) or url
    links: dict[int, Link] = {}
    seen = {""}
    for anchor in layout.anchors:
        href = anchor.href.partition("#")[0]
        if href not in seen and (target := resolve(href, base, encoding)):
            context = layout.lines[anchor.line].text if anchor.line < len(layout.lines) else ""
            link = Link(id_of(target), target, anchor.text, context[:100])
            links.setdefault(link.id, link)
        seen.add(href)
    links.pop(id_of(url), None)
    page = Page(
        url,
        title=clean_line(title.text()) if title else "",
        text="\n".join(line.text for line in layout.lines),
        links=tuple(links.values())[: limits.LINKS_PER_PAGE],
    )
    metas = (meta.attributes for meta in tree.css("meta[name]"))
    return obey(
        page, [m.get("content") or "" for m in metas if (m["name"] or "").lower() in AGENTS]
    )
