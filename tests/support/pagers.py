"""Paged lists of notices, as portals serve them."""

from tests.support.sites import html

WRITER = """
function createPageHTML(count, current, name, suffix) {
  function link(n, label) {
    document.write('<a href="' + name + (n ? '_' + n : '') + '.' + suffix + '">' + label + '</a>');
  }
  if (current > 0) link(current - 1, "上一页");
  if (current < count - 1) link(current + 1, "下一页");
}"""
PER_PAGE = 4


def rows(page):
    numbers = range(page * PER_PAGE, (page + 1) * PER_PAGE)
    row = '<li><a href="/notice/{0}.html">关于印发第{0}批示范项目名单的通知</a> 2024-05-06</li>'
    return "".join(map(row.format, numbers))


def list_page(page, pager, head=""):
    """The page with that number, from 0."""
    return (
        f"<html><head><title>通知公告</title>{head}</head><body><h1>通知公告</h1>"
        f'<ul id="rows">{rows(page)}</ul><div id="pages">{pager}</div></body></html>'
    )


def notices(pages):
    """All that so many pages of a list point to."""
    return {f"/notice/{n}.html": html(f"Notice {n}") for n in range(pages * PER_PAGE)}
