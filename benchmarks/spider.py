"""The peer of the crawl benchmark: Scrapy with its stock LinkExtractor, perhaps with trafilatura.

python -m benchmarks.spider URL CONNECTIONS [extract]
"""

import sys
from urllib.parse import urlsplit

from scrapy.crawler import CrawlerProcess
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule


def main(url: str, connections: str, extract: str = "") -> None:
    if extract:
        import trafilatura

    class Follower(CrawlSpider):
        name = "follower"
        start_urls = (url,)
        rules = (Rule(LinkExtractor(allow_domains=urlsplit(url).netloc), "read", follow=True),)

        def read(self, response):
            if extract and hasattr(response, "text"):
                yield {"url": response.url, "text": trafilatura.extract(response.text)}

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
