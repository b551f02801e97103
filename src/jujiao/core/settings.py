"""Every setting of a collection, declared once with its default and help."""

import re
import unicodedata
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ByteSize,
    ConfigDict,
    Field,
    IPvAnyNetwork,
    model_validator,
)

from jujiao.core import limits
from jujiao.core.errors import InputError
from jujiao.core.names import (
    DEFAULT_MODEL,
    NO_MODEL,
    Language,
    Schedule,
    SegmenterName,
    StrategyName,
)
from jujiao.core.query import parse
from jujiao.core.urls import is_web, origin_of, parse_name, parse_typed, site_of

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_SIZE = re.compile(
    r"(?P<number>[0-9]{1,20}(?:\.[0-9]+)?) ?(?P<unit>(?:[kmgtpe]i?)?b)?", re.IGNORECASE
)
_IMAGE_NAME = re.compile(r"[^/\\:]{1,200}\.(?:svg|png|jpe?g|webp)", re.IGNORECASE)
_LEAST_WITHOUT_UNIT = 10**6


def _url(text: str) -> str:
    try:
        return parse_typed(text)
    except InputError as error:
        raise ValueError(str(error)) from None


def _page_name(text: str) -> str:
    try:
        return parse_name(text)
    except InputError as error:
        raise ValueError(str(error)) from None


def _origin(text: str) -> str:
    if not is_web(str(_name(text))) or "*" in text:
        raise ValueError(f"{text!r} is not a site with its scheme, such as https://example.org")
    return origin_of(_url(text))


def _one_line(text: str) -> str:
    return " ".join(_CONTROL.sub(" ", text).split())


def _image_name(text: str) -> str:
    if not (_IMAGE_NAME.fullmatch(text) and text.isprintable()):
        raise ValueError("name an SVG, PNG, JPEG or WebP file that is in the collection's folder")
    return text


def _color(text: str) -> str:
    if not re.fullmatch(r"#?(?:[0-9a-f]{3}){1,2}", text):
        raise ValueError(f"{text!r:.40} is not a colour such as #0a7d55")
    return "#" + text.removeprefix("#")


def _pattern(text: str) -> str:
    try:
        re.compile(text)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"{text!r} is not a regular expression: {error}") from None
    return text


def _example(text: str) -> str:
    if not text.isprintable():
        raise ValueError(f"{text!r} is neither a URL nor the name of a file")
    return _url(text) if is_web(text.lower()) else text


def _model(text: str) -> str:
    if not (text.strip() and text.isprintable()):
        raise ValueError(f'give a name on the model hub, a folder, or "{NO_MODEL}"')
    return NO_MODEL if _name(text) == NO_MODEL else text.strip()


def _is_within(category: str, parent: str) -> bool:
    return f"{category}/".startswith(f"{parent}/")


def _category_name(text: str) -> str:
    steps = [step.strip() for step in text.split("/")]
    if len(steps) > limits.CATEGORY_DEPTH:
        raise ValueError(f"a category is at most {limits.CATEGORY_DEPTH} levels deep")
    if len(text) > limits.CATEGORY_LENGTH:
        raise ValueError(f"a category's name is at most {limits.CATEGORY_LENGTH} characters long")
    if _CONTROL.search(text):
        raise ValueError(f"the category {text!r} has a line break or another control character")
    if not all(steps):
        raise ValueError(f"the category {text!r} has a level without a name")
    return "/".join(steps)


def _watch_name(text: str) -> str:
    if not (0 < len(name := " ".join(text.split())) <= limits.WATCH_NAME and name.isprintable()):
        raise ValueError(f"a watch needs a name of at most {limits.WATCH_NAME} characters")
    return name


def _query(text: str) -> str:
    try:
        parse(text)
    except InputError as error:
        raise ValueError(str(error)) from None
    return text.strip()


def _channel(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]{1,19}://.*", text.strip()):
        raise ValueError("a channel is an Apprise URL, such as mailto://… or json://…")
    return text.strip()


def _size(value: object) -> object:
    """Refuse what would be taken for a few bytes, as `20` or `1,000MB` would."""
    if isinstance(value, ByteSize):
        return value
    text = unicodedata.normalize("NFKC", str(value)).strip()
    size = _SIZE.fullmatch(text)
    if not size or not float(size["number"]):
        raise ValueError(f"{text!r:.40} is not a size above 0, such as 20GB or 500MB")
    if not size["unit"] and float(size["number"]) < _LEAST_WITHOUT_UNIT:
        raise ValueError(f"{text} would be that many bytes; add a unit, as in {text}GB or {text}MB")
    return text


def _name(value: object) -> object:
    return unicodedata.normalize("NFKC", value).strip().lower() if isinstance(value, str) else value


def _schedule(value: object) -> object:
    return re.sub("[ _]", "-", name) if isinstance(name := _name(value), str) else name


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _each_once(values: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(values))


Url = Annotated[str, AfterValidator(_url)]
Origin = Annotated[str, AfterValidator(_origin)]
Pattern = Annotated[str, AfterValidator(_pattern)]
Example = Annotated[str, AfterValidator(_example)]
CategoryName = Annotated[str, AfterValidator(_category_name)]
HeaderName = Annotated[str, Field(pattern=r"^[A-Za-z0-9!#$%&'*+.^_`|~-]+$")]
HeaderValue = Annotated[str, Field(pattern=r"^[ -~]*$")]
_AsTyped = BeforeValidator(_name)
_OneOrMany = BeforeValidator(_listed)
# A crawl is resumed by running its command again, which must not pass for a change of topic.
Examples = Annotated[tuple[Example, ...], _OneOrMany, AfterValidator(_each_once)]


class _Model(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Seed(_Model):
    """Where a crawl starts. The weight multiplies its site's crawl priority and ranking."""

    url: Url
    weight: float = Field(default=1.0, gt=0, le=1000)

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, value: Any) -> Any:
        return {"url": value} if isinstance(value, str) else value


class Wrapper(_Model):
    """Record fields to read, by CSS selector, from the pages whose URL matches."""

    url: Pattern
    fields: dict[str, str]


class Category(_Model):
    """A node of the directory, named by its path, such as `science/physics`."""

    name: CategoryName
    words: str = ""
    examples: Examples = ()


class Source(_Model):
    """Another search engine, given by the URL of its OpenSearch description or a template."""

    name: str = Field(pattern=r"\S")
    url: str = Field(pattern=r"^https?://[^/\s]")


class Form(_Model):
    """A GET search form to submit: the page that has it, and the name of its text box."""

    url: Url
    field: str = Field(min_length=1)
    words: str = ""
    """The first terms; the topic's words unless given."""


class Login(_Model):
    """Headers and cookies for one site alone. Given as https, they are never sent over http."""

    site: Url
    headers: dict[HeaderName, HeaderValue] = Field(default={}, repr=False)
    cookies: dict[HeaderName, HeaderValue] = Field(default={}, repr=False)
    public: bool = False
    """Whether visitors may see the site's pages."""

    def covers(self, url: str) -> bool:
        """Whether the login may be sent with a request for this URL."""
        is_safe = url.startswith("https:") or self.site.startswith("http:")
        return is_safe and site_of(url) == site_of(self.site)


class Pin(_Model):
    """A page that comes first for one query."""

    query: str = Field(pattern=r"\S", max_length=limits.QUERY_LENGTH)
    url: Annotated[str, AfterValidator(_page_name)]


class Watch(_Model):
    """A saved query whose new and changed hits are sent to its channels."""

    name: Annotated[str, AfterValidator(_watch_name)]
    query: Annotated[str, AfterValidator(_query)] = ""
    """Empty for all that is on topic."""
    notify: Annotated[
        tuple[Annotated[str, AfterValidator(_channel)], ...], _OneOrMany, AfterValidator(_each_once)
    ] = Field(min_length=1, repr=False)
    """Apprise URLs."""
    schedule: Annotated[Schedule, BeforeValidator(_schedule)] = "at-once"
    hour: int = Field(default=8, ge=0, le=23)
    """When a daily message goes, and on Mondays a weekly one, in the server's time zone."""
    language: Annotated[Language | None, _AsTyped] = None
    """Of its messages. Unless given, that of its name and its query or the topic."""


class Settings(_Model):
    """What `jujiao.toml` holds. The reference in the docs is generated from these fields."""

    seeds: Annotated[tuple[Seed, ...], _OneOrMany] = Field(
        default=(), description='Where the crawl starts: URLs, or `{url = "…", weight = 2}`.'
    )
    topic: str = Field(default="", description="A few words that name the topic.")
    examples: Examples = Field(default=(), description="URLs or files that are on topic.")
    counter_examples: Examples = Field(default=(), description="URLs or files that are off topic.")
    topic_categories: Annotated[tuple[CategoryName, ...], _OneOrMany] = Field(
        default=(),
        description="Categories whose words and examples, with those below, join the topic.",
    )
    strategy: Annotated[StrategyName | None, _AsTyped] = Field(
        default=None, description="Which link goes next: `learned` with a topic, else `breadth`."
    )
    hard_focus: bool = Field(
        default=False, description="Never follow the links of an off-topic page."
    )
    min_score: float = Field(
        default=0.0, ge=0, le=1, description="Leave links that score below this."
    )
    stay: bool | None = Field(
        default=None, description="Keep to the seeds' sites. Without a topic that is the default."
    )
    stay_in_path: bool = Field(
        default=False, description="Keep to the seeds' paths, such as `/docs/`, on their sites."
    )
    include: Annotated[tuple[Pattern, ...], _OneOrMany] = Field(
        default=(),
        description="Fetch only URLs in which one of these regular expressions is found.",
    )
    exclude: Annotated[tuple[Pattern, ...], _OneOrMany] = Field(
        default=(),
        description="Never fetch URLs in which one of these regular expressions is found.",
    )
    max_depth: int | None = Field(
        default=None, ge=0, description="Follow at most this many links deep."
    )
    max_disk: Annotated[ByteSize, BeforeValidator(_size)] = Field(
        default=ByteSize(10 * 10**9), description="Stop before the collection outgrows this size."
    )
    delay: float = Field(
        default=1.0,
        ge=0,
        le=86_400,
        description="Seconds between requests to one site. A longer Crawl-delay wins.",
    )
    concurrency: int = Field(default=1, ge=1, le=64, description="Requests in flight to one site.")
    connections: int = Field(
        default=100,
        ge=1,
        le=100_000,
        description="Pages under way in all: also the most that a crash fetches again.",
    )
    revisit_days: float = Field(
        default=1.0,
        gt=0,
        le=36_500,
        description="When a new page is first revisited; its interval then adapts.",
    )
    allow_private: Annotated[tuple[IPvAnyNetwork, ...], _OneOrMany] = Field(
        default=(),
        description="Non-public networks that links may lead to, beyond the seeds' sites.",
    )
    segmenter: Annotated[SegmenterName, _AsTyped] = Field(
        default="statistical", description="How Chinese is cut into words."
    )
    model: Annotated[str, AfterValidator(_model)] = Field(
        default=DEFAULT_MODEL,
        description="The embedding model: a name on the model hub, a folder, or `none`; "
        "or `JUJIAO_MODEL`.",
    )
    wrappers: tuple[Wrapper, ...] = Field(
        default=(), description="Record fields by CSS selector: tables of `url` and `fields`."
    )
    categories: tuple[Category, ...] = Field(
        default=(), description="The directory: tables of `name`, `words` and `examples`."
    )
    sources: tuple[Source, ...] = Field(
        default=(), description="Other search engines to ask: tables of `name` and `url`."
    )
    forms: tuple[Form, ...] = Field(
        default=(), description="Search forms to submit: tables of `url`, `field` and `words`."
    )
    logins: tuple[Login, ...] = Field(
        default=(), description="For intranets: tables of `site`, `headers`, `cookies`, `public`."
    )
    watches: tuple[Watch, ...] = Field(
        default=(),
        description="News to send: tables of `name`, `query`, `notify`, `schedule`, `hour` and "
        "`language`.",
    )
    browser: bool = Field(
        default=True, description="Render empty shells in Chromium, given the extra `browser`."
    )
    result_cache: int = Field(
        default=10_000, ge=0, description="Hits kept for repeated queries; 0 turns the cache off."
    )
    private: bool = Field(default=False, description="Searching needs the operator's token too.")
    submissions: bool = Field(default=False, description="Let visitors propose sites.")
    origins: Annotated[tuple[Origin, ...], _OneOrMany] = Field(
        default=(), description="The sites that may show the search box: `https://example.org`."
    )
    name: Annotated[str, AfterValidator(_one_line)] = Field(
        default="", max_length=60, description="What the engine is called, in place of Jujiao."
    )
    logo: Annotated[str, AfterValidator(_image_name)] | None = Field(
        default=None, description="The name of an image file in the collection's folder."
    )
    color: Annotated[str, _AsTyped, AfterValidator(_color)] | None = Field(
        default=None, description="The colour of links and buttons, such as `#0a7d55`."
    )
    pins: tuple[Pin, ...] = Field(
        default=(), description="Pages that come first for a query: tables of `query` and `url`."
    )
    public_url: Url | None = Field(
        default=None,
        description="Where visitors reach the server, if behind a reverse proxy, with any prefix.",
    )
    database: str | None = Field(
        default=None, repr=False, description="PostgreSQL's URL; or `JUJIAO_DATABASE`."
    )
    index: str | None = Field(
        default=None, repr=False, description="An OpenSearch index's URL; or `JUJIAO_INDEX`."
    )
    archive: str | None = Field(
        default=None,
        repr=False,
        description="`s3://bucket/prefix` or a folder; or `JUJIAO_ARCHIVE`.",
    )
    lease_seconds: float = Field(
        default=30.0, ge=2, description="How long a silent worker of a cluster keeps its sites."
    )

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if not self.focused and self.chosen_strategy not in ("breadth", "depth"):
            raise ValueError(f"the strategy {self.strategy} needs a topic or example pages")
        if not self.with_whole_topic().topic and not all(form.words for form in self.forms):
            raise ValueError("a form needs `words` of its own, or a topic to take them from")
        for name in self.topic_categories:
            if not any(_is_within(category.name, name) for category in self.categories):
                raise ValueError(f"topic_categories names {name!r}, which is not a category")
        names = [watch.name for watch in self.watches]
        if len(set(names)) < len(names):
            raise ValueError(f"two watches are named {max(names, key=names.count)!r}")
        return self

    @property
    def focused(self) -> bool:
        """Whether the collection has a topic, given by words, examples or categories."""
        return bool(self.topic.strip() or self.examples or self.topic_categories)

    def with_whole_topic(self) -> "Settings":
        """Return a copy whose topic includes the words and examples of `topic_categories`."""
        chosen = [
            category
            for category in self.categories
            if any(_is_within(category.name, name) for name in self.topic_categories)
        ]
        words = [self.topic, *(c.words or c.name.rpartition("/")[2] for c in chosen)]
        examples = (*self.examples, *(example for c in chosen for example in c.examples))
        return self.model_copy(update={"topic": " ".join(words).strip(), "examples": examples})

    @property
    def starts(self) -> tuple[Seed, ...]:
        """The seeds and the forms' pages or, when there are none, the example pages."""
        given = (*(Seed(url=form.url) for form in self.forms), *self.seeds)
        return given or tuple(Seed(url=url) for url in self.examples if is_web(url))

    @property
    def all_examples(self) -> list[str]:
        """The examples, the counter-examples, and the categories' examples."""
        filed = (example for category in self.categories for example in category.examples)
        return [*self.examples, *self.counter_examples, *filed]

    def restricts(self, site: str, logged_in: bool) -> bool:
        """Whether a page of this site is kept from visitors, however it came in.

        `logged_in` says that it was fetched with a login. Deleting that login does not publish it.
        """
        public = [login.public for login in self.logins if site_of(login.site) == site]
        return not all(public) if public else logged_in

    def login_for(self, url: str) -> Login | None:
        return next((login for login in self.logins if login.covers(url)), None)

    @property
    def stays(self) -> bool:
        """Whether the crawl keeps to the seeds' sites."""
        return self.stay_in_path or (not self.focused if self.stay is None else self.stay)

    @property
    def chosen_strategy(self) -> StrategyName:
        return self.strategy or ("learned" if self.focused else "breadth")

    def site_weights(self) -> dict[str, float]:
        """Return the seeds' sites, each with the weight of its heaviest seed."""
        by_weight = sorted(self.starts, key=lambda seed: seed.weight)
        return {site_of(seed.url): seed.weight for seed in by_weight}
