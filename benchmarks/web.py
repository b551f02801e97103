"""A made-up web on loopback, served by asyncio so that it costs little beside the crawler.

python -m benchmarks.web PORT SITES PAGES LATENCY [LINKS]

Site N listens on 127.0.x.y, which needs Linux. Each has PAGES pages of mixed text in a tree, and
each page has LINKS more links to pages of its site, which may lie beyond any page limit.
"""

import asyncio
import random
import resource
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate

from tests.support.servers import free_ports

_CHANCE = random.Random(0)
_SYLLABLES = [a + b for a in "bdfgklmnprstvz" for b in "aeiou"]
_ENGLISH = [
    "".join(_CHANCE.choices(_SYLLABLES, k=_CHANCE.randint(1, 4))) + " " for _ in range(30_000)
]
_HAN = [chr(code) for code in range(0x4E00, 0x9FA6) if chr(code).encode("gb2312", "ignore")][::3]
_CHINESE = ["".join(_CHANCE.choices(_HAN, k=2)) for _ in range(30_000)]
_ZIPF = list(accumulate(1 / rank for rank in range(1, 30_001)))
_FANOUT = 8


def host(site: int) -> str:
    return f"127.0.{site // 250 + 1}.{site % 250 + 1}"


def page(site: str, number: int, pages: int, links: int) -> bytes:
    chance = random.Random(f"{site} {number}")
    words = chance.choices(_CHINESE if number % 2 else _ENGLISH, cum_weights=_ZIPF, k=400)
    text = "".join(f"<p>{''.join(words[at : at + 80])}.</p>" for at in range(0, 400, 80))
    targets = [*range(_FANOUT * number + 1, min(_FANOUT * (number + 1) + 1, pages))]
    targets += [chance.randrange(pages) for _ in range(links)]
    anchors = "".join(f'<li><a href="/{n}">{words[at]}</a>' for at, n in enumerate(targets))
    return (
        f"<title>{''.join(words[:4])}</title><article>{text}</article><ul>{anchors}</ul>".encode()
    )


async def serve(port: int, sites: int, pages: int, latency: float, links: int) -> None:
    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        site = writer.get_extra_info("sockname")[0]
        try:
            while path := (await reader.readuntil(b"\r\n\r\n")).split()[1][1:]:
                await asyncio.sleep(latency)
                body = page(site, int(path), pages, links) if path.isdigit() else b""
                head = b"HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n"
                writer.write(head + b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    async with await asyncio.start_server(answer, list(map(host, range(sites))), port) as server:
        print("ready", flush=True)
        await server.serve_forever()


@contextmanager
def running(sites: int, pages: int, latency: float, links: int = 0) -> Iterator[list[str]]:
    """The sites' first pages."""
    (port,) = free_ports(1)
    command = [
        sys.executable,
        "-m",
        "benchmarks.web",
        *map(str, (port, sites, pages, latency, links)),
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            server.stdout.readline()
            yield [f"http://{host(site)}:{port}/0" for site in range(sites)]
        finally:
            server.terminate()


if __name__ == "__main__":
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    port, sites, pages, latency, links = sys.argv[1:]
    asyncio.run(serve(int(port), int(sites), int(pages), float(latency), int(links)))
