"""The options that describe a collection, declared once for `up`, `crawl` and `add`."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from jujiao.cli.output import HERE, Dir, Verbose
from jujiao.core.names import StrategyName

MaxPages = Annotated[
    int | None, Option(metavar="N", min=0, help="Ask for at most this many pages in this run.")
]
MaxTime = Annotated[
    float | None, Option(metavar="SECONDS", min=0, help="End this run after this long.")
]
Host = Annotated[str, Option(metavar="H", help="The address to listen on.")]
Port = Annotated[int, Option(metavar="P", min=0, max=65535, help="The port; 0 for any free one.")]
LOOPBACK, PORT = "127.0.0.1", 8000

_NOT_SETTINGS = ("urls", "dir", "seeds", "weight", "max_pages", "max_time", "verbose")


def _option(metavar: str, help: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=help)


@dataclass(frozen=True)
class CrawlOptions:
    """The arguments and options of `up`, `crawl` and `add`."""

    urls: Annotated[list[str] | None, Argument(metavar="[URL]...", help="Seeds.")] = None
    dir: Dir = HERE
    seeds: Annotated[
        Path | None, _option("FILE", "Seeds, one a line, each perhaps with a weight after it.")
    ] = None
    weight: Annotated[float | None, _option("W", "The weight of the seeds given as arguments.")] = (
        None
    )
    topic: Annotated[str | None, _option("WORDS", "A few words that name the topic.")] = None
    examples: Annotated[
        list[str] | None,
        _option("URL_OR_FILE", "A page that is on topic; repeatable.", "--example"),
    ] = None
    counter_examples: Annotated[
        list[str] | None,
        _option("URL_OR_FILE", "A page that is off topic; repeatable.", "--counter-example"),
    ] = None
    strategy: Annotated[StrategyName | None, Option(help="Which link goes next.")] = None
    hard_focus: Annotated[
        bool | None, Option(help="Never follow the links of an off-topic page.")
    ] = None
    min_score: Annotated[float | None, _option("S", "Leave links that score below this.")] = None
    stay: Annotated[
        bool | None, Option(help="Keep to the seeds' sites; the default without a topic.")
    ] = None
    stay_in_path: Annotated[
        bool | None, Option(help="Keep to the seeds' paths, such as /docs/.")
    ] = None
    include: Annotated[
        list[str] | None, _option("REGEX", "Fetch only URLs that match; repeatable.")
    ] = None
    exclude: Annotated[
        list[str] | None, _option("REGEX", "Never fetch URLs that match; repeatable.")
    ] = None
    max_depth: Annotated[int | None, _option("N", "Follow at most this many links deep.")] = None
    max_pages: MaxPages = None
    max_time: MaxTime = None
    max_disk: Annotated[
        str | None, _option("SIZE", "Stop before the collection outgrows this, such as 500MB.")
    ] = None
    delay: Annotated[
        float | None, _option("SECONDS", "The pause between requests to one site.")
    ] = None
    concurrency: Annotated[int | None, _option("N", "Requests in flight to one site.")] = None
    allow_private: Annotated[
        list[str] | None,
        _option("CIDR", "Non-public addresses that links may lead to; repeatable."),
    ] = None
    verbose: Verbose = False

    @property
    def limits(self) -> tuple[int | None, float | None]:
        return self.max_pages, self.max_time

    def settings(self) -> dict[str, Any]:
        """Return the options that were given and are settings of the collection."""
        names = [field.name for field in fields(self) if field.name not in _NOT_SETTINGS]
        return {name: value for name in names if (value := getattr(self, name)) not in (None, [])}


def with_crawl_options(command: Callable[..., None]) -> Callable[..., None]:
    """Typer sees the fields of `CrawlOptions` in place of the command's first parameter."""
    shared = inspect.signature(CrawlOptions).parameters
    own = list(inspect.signature(command).parameters.values())[1:]

    @wraps(command, assigned=("__name__", "__doc__"))
    def run(**given: Any) -> None:
        command(CrawlOptions(**{name: given.pop(name) for name in shared}), **given)

    parameters = [*shared.values(), *own]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
