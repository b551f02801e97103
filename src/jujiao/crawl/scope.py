"""Which URLs belong to the collection, and which sites are the operator's own."""

import re
from collections.abc import Mapping

from jujiao.core.causes import Cause
from jujiao.core.names import SiteStanding
from jujiao.core.settings import Settings
from jujiao.core.urls import id_of, is_web, site_of

# Not .js, nor a name with a colon: wikis have pages called Vue.js and File:Otter.png.
_NOT_A_PAGE = re.compile(
    r"[^?]*//[^?]*/[^/?:]*\.(?:png|jpe?g|gif|svgz?|webp|avif|ico|bmp|tiff?|psd|wasm"
    r"|woff2?|ttf|otf|eot|mp[34]|m4[av]|wav|ogg|flac|wma|aac|avi|mov|mkv|webm|wmv|flv|rmvb|swf"
    r"|zip|rar|7z|t?gz|bz2|xz|zst|tar|iso|dmg|exe|msi|apk|deb|rpm|jar|whl|bin|torrent)(?:\?|$)",
    re.IGNORECASE,
)


class Scope:
    def __init__(
        self,
        settings: Settings,
        aliases: Mapping[str, str] | None = None,
        standings: Mapping[str, SiteStanding] | None = None,
    ) -> None:
        self.settings = settings
        self.weights = settings.site_weights()
        for site, seed_site in (aliases or {}).items():
            if seed_site in self.weights:
                self.weights.setdefault(site, self.weights[seed_site])
        self.standings = standings or {}
        self.seeds = {id_of(seed.url) for seed in settings.starts}
        examples = [*settings.examples, *settings.counter_examples]
        examples += [example for category in settings.categories for example in category.examples]
        self.examples = {id_of(url): url for url in examples if is_web(url)}
        self._include = [re.compile(pattern) for pattern in settings.include]
        self._exclude = [re.compile(pattern) for pattern in settings.exclude]

    def is_own(self, site: str) -> bool:
        return site in self.weights

    def is_wanted_whole(self, site: str) -> bool:
        """Whether its sitemaps and feeds are read: a site that the topic only led to is not."""
        return self.is_own(site) or self.standings.get(site) == "accepted"

    def trusts(self, url: str) -> bool:
        """Whether the operator named this site or this very URL, so that any address will do."""
        return self.is_own(site_of(url)) or (bool(self.examples) and id_of(url) in self.examples)

    def refusal(self, url: str, depth: int, listing: bool = False) -> Cause | None:
        """Why a URL is out of scope. Depth comes last: a shorter way to it can mend only that."""
        site = site_of(url)
        if self.standings.get(site) == "blocked":
            return Cause.REMOVED
        if depth == 0 and self.examples and id_of(url) in self.examples.keys() - self.seeds:
            return None
        if self.settings.stays and not self.is_wanted_whole(site):
            return Cause.OFF_SITE
        if any(pattern.search(url) for pattern in self._exclude):
            return Cause.EXCLUDED
        if listing:
            return None
        if self._include and not any(pattern.search(url) for pattern in self._include):
            return Cause.EXCLUDED
        if depth and _NOT_A_PAGE.match(url):
            return Cause.NOT_A_PAGE
        if self.settings.max_depth is not None and depth > self.settings.max_depth:
            return Cause.TOO_DEEP
        return None
