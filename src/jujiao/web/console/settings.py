"""The console's pages for the settings, the categories and the files behind them.

A bad edit comes back as it was typed, with the reason.
"""

from collections.abc import Mapping
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response

from jujiao.core.errors import InputError
from jujiao.core.printing import printable
from jujiao.core.settings import Category, Settings
from jujiao.web.console import api as console_api
from jujiao.web.console.api import FileName
from jujiao.web.login import with_session
from jujiao.web.rendering import Text, go_to, page
from jujiao.web.visits import ThisVisit, Visit

router = APIRouter(prefix="/admin", include_in_schema=False)

_LISTS = ("examples", "counter_examples", "include", "exclude")
_SWITCHES = ("private", "submissions")
_VALUES = ("topic", "stay", "max_depth", "delay", "revisit_days", "max_disk", "public_url")


async def _typed(request: Request) -> dict[str, str]:
    """A switch's hidden "false" comes first, and its box overrides it when ticked."""
    form = await request.form(max_files=0)
    return {name: _unix(str(value)).strip() for name, value in form.multi_items()}


@router.get("/settings")
def settings(visit: ThisVisit) -> Response:
    return page(visit, "console/settings.html", values=_as_text(visit.settings))


@router.post("/settings")
def save_settings(
    visit: ThisVisit, typed: Annotated[Mapping[str, str], Depends(_typed)]
) -> Response:
    shown = _as_text(visit.settings)
    values = {name: typed.get(name, text) for name, text in shown.items()}
    changes = {
        name: _lines(text) if name in _LISTS else text or None
        for name, text in values.items()
        if text != shown[name]
    }
    try:
        console_api.change_settings(visit, changes)
    except InputError as error:
        return page(visit, "console/settings.html", 400, values=values, problem=str(error))
    return go_to(visit, "/admin/settings", done=1)


def _as_text(settings: Settings) -> dict[str, str]:
    def text(value: object) -> str:
        if isinstance(value, tuple):
            return "\n".join(value)
        if isinstance(value, bool):
            return str(value).lower()
        return "" if value is None else str(value)

    shown = {name: text(getattr(settings, name)) for name in (*_LISTS, *_SWITCHES, *_VALUES)}
    return shown | {"max_disk": settings.max_disk.human_readable(decimal=True)}


@router.post("/token")
def reset_token(visit: ThisVisit) -> Response:
    token = console_api.reset_token(visit).token
    return with_session(visit, page(visit, "console/token.html", token=token))


@router.get("/categories")
def categories(visit: ThisVisit) -> Response:
    return _categories(visit)


@router.post("/categories")
def save_category(
    visit: ThisVisit, was: Text = "", name: Text = "", words: Text = "", examples: Text = ""
) -> Response:
    """Add a category, or change the one that `was` names."""
    path = "/".join(step.strip() for step in name.replace("／", "/").split("/") if step.strip())
    draft = Category.model_construct(name=path, words=words.strip(), examples=_lines(examples))
    known = {category.name: category for category in visit.settings.categories}
    try:
        if path != was and path in known:
            raise InputError("there is a category of this name already")
        _write(visit, [*(known | {was if was in known else path: draft}).values()])
    except InputError as error:
        return _categories(visit, was, draft, str(error))
    return go_to(visit, "/admin/categories", done=1)


@router.post("/categories/remove")
def remove_category(visit: ThisVisit, name: Text) -> Response:
    _write(visit, [category for category in visit.settings.categories if category.name != name])
    return go_to(visit, "/admin/categories", done=1)


def _write(visit: Visit, categories: list[Category]) -> None:
    tables: list[dict[str, Any]] = [dict(category) for category in categories]
    console_api.change_settings(visit, {"categories": tables})


def _categories(
    visit: Visit, was: str = "", draft: Category | None = None, problem: str = ""
) -> Response:
    return page(
        visit,
        "console/categories.html",
        400 if problem else 200,
        counts=visit.collection.category_counts(),
        was=was,
        draft=draft,
        problem=problem,
    )


@router.get("/files/{name}")
def file(visit: ThisVisit, name: FileName) -> Response:
    return page(visit, "console/file.html", name=name, text=console_api.read_file(visit, name).text)


@router.post("/files/{name}")
def save_file(visit: ThisVisit, name: FileName, text: Text = "") -> Response:
    try:
        console_api.write_file(visit, name, _unix(text))
    except InputError as error:
        return page(visit, "console/file.html", 400, name=name, text=text, problem=str(error))
    return go_to(visit, f"/admin/files/{name}", done=1)


def _unix(text: str) -> str:
    """Browsers end the lines of a text area with CRLF."""
    return text.replace("\r\n", "\n")


def _lines(text: str) -> tuple[str, ...]:
    return tuple(line.strip() for line in printable(text).splitlines() if line.strip())
