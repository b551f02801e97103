"""The operator's JSON API. The gate has checked the token, and the console's forms end here too."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Depends
from fastapi.security import HTTPBearer

from jujiao.core.errors import InputError
from jujiao.core.names import SiteStanding
from jujiao.core.pages import PageKind
from jujiao.core.reports import Ending, PageReport, Problem, SiteReport, Status, Submission, Why
from jujiao.core.results import DEFAULT_LEXICON_WORDS, DEFAULT_REVIEWED_PAGES
from jujiao.core.seeds import read_seeds
from jujiao.core.settings import Seed, Settings
from jujiao.core.urls import parse_typed
from jujiao.web.public.api import Limit, PageUrl
from jujiao.web.visits import ThisVisit

# This only describes the token in OpenAPI.
NEEDS_TOKEN = Depends(HTTPBearer(auto_error=False))
router = APIRouter(prefix="/api/admin", tags=["console"], dependencies=[NEEDS_TOKEN])

FileName = Literal["jujiao.toml", "dictionary.txt", "synonyms.txt", "stopwords.txt"]
Member = Body(embed=True)


@dataclass(frozen=True, slots=True)
class Overview:
    status: Status
    crawling: bool
    paused: bool
    harvest_curve: list[tuple[int, float]]
    ending: Ending | None
    """Why no new pages are being fetched."""


@dataclass(frozen=True, slots=True)
class FileText:
    text: str


@dataclass(frozen=True, slots=True)
class Removed:
    removed: int


@dataclass(frozen=True, slots=True)
class Token:
    token: str


@router.get("/status")
def overview(visit: ThisVisit) -> Overview:
    """Counts, failures by cause, and the harvest rate after each number of pages."""
    collection, steering = visit.collection, visit.collection.steering
    return Overview(
        collection.status(),
        steering.crawling,
        steering.paused,
        steering.harvest_curve(),
        steering.ending,
    )


@router.put("/paused", status_code=204)
def pause(visit: ThisVisit, paused: Annotated[bool, Member]) -> None:
    """Pause or resume the crawl."""
    visit.collection.steering.pause(paused)


@router.get("/settings")
def settings(visit: ThisVisit) -> Settings:
    return visit.settings


@router.patch("/settings")
def change_settings(visit: ThisVisit, changes: dict[str, Any]) -> Settings:
    """Change some settings. Null returns one to its default, and a bad value refuses them all."""
    visit.collection.editor.change(changes)
    visit.collection.add()
    return visit.collection.settings


@router.post("/seeds")
def add_seeds(visit: ThisVisit, seeds: Annotated[list[str], Member]) -> list[Seed]:
    """Add or update seeds, each `URL` or `URL WEIGHT`. Returns those that are in scope."""
    return visit.collection.add(*seeds_in("\n".join(seeds)))


@router.delete("/seeds", status_code=204)
def remove_seed(visit: ThisVisit, url: PageUrl) -> None:
    """The pages that it led to stay."""
    visit.collection.editor.remove_seed(parse_typed(url))


@router.get("/files/{name}")
def read_file(visit: ThisVisit, name: FileName) -> FileText:
    return FileText(visit.collection.editor.read(name))


@router.put("/files/{name}", status_code=204)
def write_file(visit: ThisVisit, name: FileName, text: Annotated[str, Member]) -> None:
    """Replace the settings or a word list. A bad text is refused, with the reason."""
    visit.collection.editor.write(name, text)
    visit.collection.add()


@router.get("/why")
def why(visit: ThisVisit, url: PageUrl) -> Why:
    """Why a URL was fetched, skipped, merged or hidden."""
    return visit.collection.why(url)


@router.get("/lexicon")
def lexicon(visit: ThisVisit, limit: Limit = DEFAULT_LEXICON_WORDS) -> dict[str, float]:
    """The topic's words with their weights, the weightiest first."""
    return dict(visit.collection.lexicon(limit))


@router.get("/uncertain")
def least_certain(
    visit: ThisVisit, limit: Limit = DEFAULT_REVIEWED_PAGES
) -> tuple[PageReport, ...]:
    """The pages whose mark would teach the topic model most."""
    return visit.collection.steering.least_certain(limit)


@router.put("/marks", status_code=204)
def mark(
    visit: ThisVisit, url: Annotated[str, Member], on_topic: Annotated[bool | None, Member] = None
) -> None:
    """Mark a page on or off topic. Null takes its mark back."""
    visit.collection.steering.mark(url, on_topic)


@router.put("/filings", status_code=204)
def file(
    visit: ThisVisit,
    url: Annotated[str, Member],
    categories: Annotated[list[str] | None, Member] = None,
) -> None:
    """Put a page in these categories for good. Null leaves it to the model again."""
    visit.collection.steering.file(url, categories)


@router.put("/kinds", status_code=204)
def correct_kind(
    visit: ThisVisit, url: Annotated[str, Member], kind: Annotated[PageKind | None, Member] = None
) -> None:
    """Make a page a list or an article for good. Null takes the correction back."""
    visit.collection.steering.correct_kind(url, kind)


@router.delete("/pages")
def remove_page(visit: ThisVisit, url: PageUrl) -> Removed:
    """Take a page out for good."""
    return Removed(visit.collection.steering.remove(url))


@router.get("/sites")
def sites(visit: ThisVisit) -> list[SiteReport]:
    """The crawled sites, those with most pages on topic first."""
    return visit.collection.steering.sites()


@router.put("/sites")
def judge_site(
    visit: ThisVisit,
    site: Annotated[str, Member],
    standing: Annotated[SiteStanding | None, Member] = None,
) -> Removed:
    """Accept a site, or block it and remove its pages. Null forgets either."""
    return Removed(visit.collection.steering.judge_site(site, standing))


@router.get("/submissions")
def submissions(visit: ThisVisit) -> list[Submission]:
    return visit.collection.steering.submissions()


@router.put("/submissions", status_code=204)
def decide(
    visit: ThisVisit, url: Annotated[str, Member], approved: Annotated[bool, Member]
) -> None:
    """Approve or reject a site that a visitor proposed."""
    steering = visit.collection.steering
    (steering.approve if approved else steering.reject)(url)


@router.post("/token")
def reset_token(visit: ThisVisit) -> Token:
    """Make a new token. The old one and every session end at once."""
    return Token(visit.collection.steering.token(reset=True))


def seeds_in(text: str) -> list[Seed]:
    """Parse seeds, one a line. A bad line raises InputError, so that it can be mended in place."""
    problems: list[Problem] = []
    seeds = list(read_seeds(text, "sites", problems.append))
    if problems or not seeds:
        raise InputError("; ".join(map(str, problems)) or "give the address of at least one site")
    return seeds
