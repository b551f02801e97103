"""Marks a page's pager links, and adds those that only its scripts know."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from selectolax.lexbor import LexborHTMLParser, LexborNode
from w3lib.encoding import html_to_unicode

from jujiao.core import limits
from jujiao.core.pages import Capture, Link, Page, PagerAids, StuckPager
from jujiao.core.urls import id_of, is_web, site_of
from jujiao.extract.html.layout import Layout, lay_out
from jujiao.extract.html.parsing import parse
from jujiao.extract.links import Resolver, anchor_links, one_per_target
from jujiao.extract.pagers.addresses import guess_next, has_page_number, is_alike, is_other_page
from jujiao.extract.pagers.calls import Call, calls_in
from jujiao.extract.pagers.controls import (
    Control,
    controls_in,
    is_next_label,
    is_pager_label,
    promise_more,
    speaks_of_pages,
)
from jujiao.extract.pagers.sandbox import Sandbox

# On other pages than lists, scripts are looked at only if this is found. It starts with letters
# that have one case, which are found quickly.
_PAGE_CALL = re.compile(r"""age(?<=[Pp]age)\w{0,20}\(\s?["']?\d""")
# Characters beside the headlines: room for a date in each row of a short list.
_MOST_OWN_TEXT = 300
_LEAST_ITEMS = 3
_MOST_CLICKS = 12
_ALL_CONTROLS = "a, button, option, [onclick]"
_SCRIPTED_CONTROLS = "a:not([href*='/']), [href^=javascript i], button, option, [onclick]"
_LIBRARY = re.compile(r"/jquery[-.\d]*(?:min\.)?js(?:\?|$)", re.IGNORECASE)
_PAGING = re.compile("pag", re.IGNORECASE)


def with_pager(
    page: Page,
    source: str,
    tree: LexborHTMLParser,
    layout: Layout,
    resolver: Resolver,
    aids: PagerAids,
) -> Page:
    """Return the page with its pager's links marked, or with `stuck_pager` if it hides them."""
    if not is_web(page.url):
        return page
    labelled = [link for link in page.links if is_pager_label(link.anchor)]
    found = list(_plain_links(page, labelled, _named_next(tree, layout), resolver))
    plain = {link.id for link in found if link.pager}
    onward = [link for link in labelled if is_next_label(link.anchor)]
    has_next = any(link.id in plain or speaks_of_pages(link.anchor) for link in onward)
    stuck = None
    if aids.turned:
        found += _turned_links(aids.turned, resolver)
    if not (has_next or aids.is_whole) and (
        (is_list := _may_be_list(page)) or _PAGE_CALL.search(source)
    ):
        scripted = _ScriptedPager(page.url, is_list, tree, resolver, aids.scripts)
        found += scripted.links
        stuck = None if plain else scripted.stuck()
    if stuck and stuck.guess:
        guess = Link(id_of(stuck.guess), stuck.guess, in_content=False, pager=True)
        if any(link.id == guess.id for link in page.links):
            stuck = replace(stuck, guess="")
        found.append(guess)
    if not (found or stuck):
        return page
    return replace(page, links=one_per_target([*page.links, *found], page.url), stuck_pager=stuck)


def _may_be_list(page: Page) -> bool:
    """A page in doubt has the kind "article", but its pager is still worth a look."""
    if page.kind == "list":
        return True
    anchors = [link.anchor for link in page.links if link.in_content]
    own_text = len(page.text) - sum(map(len, anchors))
    return len(page.links) >= _LEAST_ITEMS and own_text < _MOST_OWN_TEXT


def _named_next(tree: LexborHTMLParser, layout: Layout) -> Iterator[str]:
    """Yield the hrefs that have `rel="next"`."""
    found = [(anchor.rel, anchor.href) for anchor in layout.anchors if anchor.rel]
    for node in tree.head.css("link[rel][href]") if tree.head else ():
        found.append((node.attributes["rel"] or "", node.attributes["href"] or ""))
    for rel, href in found:
        if "next" in (words := rel.lower().split()) and "nofollow" not in words:
            yield href


def _plain_links(
    page: Page, labelled: list[Link], named: Iterator[str], resolver: Resolver
) -> Iterator[Link]:
    """Yield the pager's ordinary links, and the hrefs that are `named` as next."""
    is_list = page.kind == "list"
    has_numbers = any(link.anchor.isdigit() for link in labelled)

    def turns(url: str, is_next: bool) -> bool:
        if is_list and is_next and has_numbers and is_alike(page.url, url):
            return True
        return (is_list or has_page_number(url)) and is_other_page(page.url, url, is_next)

    for href in named:
        if target := resolver.target(href):
            yield Link(*target, in_content=False, pager=turns(target[1], is_next=True))
    for link in labelled:
        if turns(link.url, is_next_label(link.anchor)):
            yield replace(link, pager=True)


def _turned_links(markup: str, resolver: Resolver) -> Iterator[Link]:
    layout = lay_out(parse(markup).body)
    for link in anchor_links(layout, range(len(layout.lines)), resolver):
        yield replace(link, pager=is_pager_label(link.anchor))


class _ScriptedPager:
    """Runs the page's scripts, if it seems to have a pager that needs them."""

    def __init__(
        self,
        url: str,
        is_list: bool,
        tree: LexborHTMLParser,
        resolver: Resolver,
        given: Sequence[Capture],
    ) -> None:
        self._url, self._is_list, self._resolver = url, is_list, resolver
        self._given = {script.url: script for script in given}
        self._unread: list[str] = []
        """The outside scripts that are not at hand."""
        self._controls = controls_in(tree, _SCRIPTED_CONTROLS)
        self._is_promised = promise_more(self._controls)
        self._failed: list[Call] = []
        self._is_read = False
        self.links: list[Link] = []
        scripts, calls = [], list[Call]()
        for number, node in enumerate(filter(_is_code, tree.css("script"))):
            scripts.append(self._code_of(node))
            if "src" not in node.attributes:
                calls += calls_in(scripts[-1], number)
        writes_labels = any("下一" in code or ">Next" in code for code in scripts)
        if calls or writes_labels or self._is_promised:
            self._run(Sandbox(url, tree), scripts, calls)

    def stuck(self) -> StuckPager | None:
        """Return what may still be tried, or None if there is no pager or it has been read."""
        if self._is_read or not (self._is_promised or self._failed):
            return None
        sure = next((call for call in self._failed if call.is_sure), None)
        unread = sorted(self._unread, key=lambda url: not _PAGING.search(url.rpartition("/")[2]))
        scripts = tuple(unread[: limits.PAGER_SCRIPTS])
        if not (self._is_list and (sure or self._is_promised)):
            return StuckPager(scripts) if scripts else None
        href = guess_next(self._url, *((sure.numbers, sure.strings) if sure else ((), ())))
        return StuckPager(scripts, is_sure=True, guess=href and self._resolver.url(href))

    def _code_of(self, node: LexborNode) -> str:
        if not (src := node.attributes.get("src")):
            code = node.text()
            return code if len(code) <= limits.PAGER_SCRIPT_BYTES else ""
        url = self._resolver.url(src)
        if script := self._given.get(url):
            return html_to_unicode(script.header("content-type"), script.body)[1]
        # Another site's script is mostly a counter or an advert.
        is_likely = site_of(url) == site_of(self._url) or _PAGING.search(url.rpartition("/")[2])
        if is_likely and not _LIBRARY.search(url) and url not in self._unread:
            self._unread.append(url)
        return ""

    def _run(self, sandbox: Sandbox, scripts: list[str], calls: list[Call]) -> None:
        loaded = sandbox.load(scripts)
        written = controls_in(parse(loaded.markup), _ALL_CONTROLS)
        if not written:
            self._failed = [call for call in calls if call.script in loaded.failed]
        # A script that has run knows of no next page if it writes a "next" that does nothing.
        if all(control.number < 2 for control in written):
            written = [control for control in written if control.href or control.handler]
        self._controls = written + self._controls
        self._is_promised = promise_more(self._controls)
        clicks = 0
        for place, control in enumerate(self._controls):
            href = ""
            if control.handler and clicks < _MOST_CLICKS:
                href, clicks = sandbox.click(control), clicks + 1
            if (href or control.href) and (target := self._resolver.target(href or control.href)):
                is_scripted = bool(href) or place < len(written)
                if self._turns(control, target[1], is_scripted):
                    self._is_read = True
                    # A handler that turns back would only make up a second URL for the first page.
                    if not href or control.is_next or control.number > 1:
                        self.links.append(Link(*target, control.label, "", False, pager=True))

    def _turns(self, control: Control, url: str, is_scripted: bool) -> bool:
        """Tell whether the control leads to another page of this list, and not to an article."""
        if not (is_scripted or self._is_list) or not is_alike(self._url, url):
            return False
        if is_other_page(self._url, url, control.is_next):
            return self._is_list or not control.is_next or self._is_promised
        return self._is_promised and (control.is_next or control.number > 1)


def _is_code(node: LexborNode) -> bool:
    return "script" in (node.attributes.get("type") or "script").lower()
