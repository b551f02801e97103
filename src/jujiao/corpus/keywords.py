"""A page's key terms, from the page alone."""

from collections import Counter

from jujiao.core.pages import Page
from jujiao.text.analyser import Analyser


def keywords(page: Page, analyser: Analyser, limit: int = 10) -> tuple[str, ...]:
    counts = Counter(analyser.words(page.title) * 3 + analyser.words(page.text[:3000]))
    return tuple(word for word, _ in counts.most_common() if len(word) > 1)[:limit]
