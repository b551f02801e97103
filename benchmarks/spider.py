"""The peer of the crawl benchmark: Scrapy with its stock LinkExtractor, perhaps with trafilatura.

python -m benchmarks.spider URL CONNECTIONS [extract]
"""

import sys
from urllib.parse import urlsplit

from scrapy import Request, Spider
from scrapy.crawler import CrawlerProcess
from scrapy.linkextractors import LinkExtractor


def main(url: str, connections: str, extract: str = "") -> None:
    if extract:
        import trafilatura

    class Follower(Spider):
        name = "follower"
        start_urls = (url,)
        links = LinkExtractor(allow_domains=urlsplit(url).netloc)

        def parse(self, response):
            if not hasattr(response, "text"):
                return
            if extract:
                yield {"url": response.url, "text": trafilatura.extract(response.text)}
            # A manual's page links to many fragments of one page, and a request object is dear.
            targets = {link.url.partition("#")[0] for link in self.links.extract_links(response)}
            yield from map(Request, sorted(targets))

    process = CrawlerProcess(
        {
            "CONCURRENT_REQUESTS": int(connections),
            "CONCURRENT_REQUESTS_PER_DOMAIN": int(connections),
            "DOWNLOAD_DELAY": 0,
            "LOG_LEVEL": "ERROR",
            "TELNETCONSOLE_ENABLED": False,
        }
    )
    process.crawl(Follower)
    process.start()


if __name__ == "__main__":
    main(*sys.argv[1:])
