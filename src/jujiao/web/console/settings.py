"""The console's pages for the settings, the categories and the files behind them.

A bad edit comes back as it was typed, with the reason.
"""

from typing import Any

from fastapi import APIRouter, Response

from jujiao.core.errors import ConflictError, InputError
from jujiao.core.files import version_of
from jujiao.core.printing import printable
from jujiao.core.settings import Category, Settings
from jujiao.web.console import api as console_api
from jujiao.web.console.api import FileName
from jujiao.web.console.forms import Posted, Values, unix_lines
from jujiao.web.login import with_session
from jujiao.web.refusals import status_of
from jujiao.web.rendering import Text, go_to, page
from jujiao.web.visits import ThisVisit, Visit

router = APIRouter(prefix="/admin", include_in_schema=False)

_LISTS = ("examples", "counter_examples", "include", "exclude", "origins")
_SWITCHES = ("stay_in_path", "private", "submissions")
_VALUES = ("topic", "stay", "max_depth", "delay", "revisit_days", "max_disk", "public_url")
_BRAND = ("name", "logo", "color")


@router.get("/settings")
def settings(visit: ThisVisit) -> Response:
    shown = _as_text(visit.settings)
    return page(visit, "console/settings.html", values=shown, shown=shown)


@router.post("/settings")
def save_settings(visit: ThisVisit, form: Posted) -> Response:
    current = _as_text(visit.settings)
    edited = form.edited(current)
    changes = {name: _as_value(name, text) for name, text in edited.items()}
    try:
        form.check(current)
        console_api.change_settings(visit, changes)
    except InputError as error:
        refused = {"values": current | edited, "shown": current, "problem": str(error)}
        return page(visit, "console/settings.html", status_of(error), **refused)
    return go_to(visit, "/admin/settings", done=1)


def _as_value(name: str, text: str) -> object:
    if name == "pins":
        pairs = (line.rsplit(maxsplit=1) for line in _lines(text))
        return [{"query": "".join(query), "url": url} for *query, url in pairs]
    return _lines(text) if name in _LISTS else text or None


def _as_text(settings: Settings) -> Values:
    def text(value: object) -> str:
        if isinstance(value, tuple):
            return "\n".join(value)
        if isinstance(value, bool):
            return str(value).lower()
        return "" if value is None else str(value)

    shown = {
        name: text(getattr(settings, name)) for name in (*_LISTS, *_SWITCHES, *_VALUES, *_BRAND)
    }
    return shown | {
        "max_disk": settings.max_disk.human_readable(decimal=True),
        "pins": "\n".join(f"{pin.query} {pin.url}" for pin in settings.pins),
    }


@router.post("/token")
def reset_token(visit: ThisVisit) -> Response:
    token = console_api.reset_token(visit).token
    return with_session(visit, page(visit, "console/token.html", token=token))


@router.get("/categories")
def categories(visit: ThisVisit) -> Response:
    return _categories(visit)


@router.post("/categories")
def save_category(visit: ThisVisit, form: Posted) -> Response:
    """Add a category, or change the one that the field `was` names."""
    was = form.typed.get("was", "")
    known = {category.name: category for category in visit.settings.categories}
    current = _category_as_text(known.get(was))
    draft = current | form.edited(current) if was in known else current | form.typed
    steps = map(str.strip, draft["name"].replace("／", "/").split("/"))
    path = "/".join(filter(None, steps))
    try:
        if was and was not in known:
            raise ConflictError(
                "this category has been renamed or removed since this page was opened"
            )
        form.check(current)
        if path != was and path in known:
            raise InputError("there is a category of this name already")
        new = Category.model_construct(
            name=path, words=draft["words"], examples=_lines(draft["examples"])
        )
        _write(visit, [*(known | {was or path: new}).values()])
    except InputError as error:
        return _categories(visit, was if was in known else "", draft, error)
    return go_to(visit, "/admin/categories", done=1)


def _category_as_text(category: Category | None) -> Values:
    if category is None:
        return dict.fromkeys(Category.model_fields, "")
    return {
        "name": category.name,
        "words": category.words,
        "examples": "\n".join(category.examples),
    }


@router.post("/categories/remove")
def remove_category(visit: ThisVisit, name: Text) -> Response:
    _write(visit, [category for category in visit.settings.categories if category.name != name])
    return go_to(visit, "/admin/categories", done=1)


def _write(visit: Visit, categories: list[Category]) -> None:
    tables: list[dict[str, Any]] = [dict(category) for category in categories]
    console_api.change_settings(visit, {"categories": tables})


def _categories(
    visit: Visit, was: str = "", draft: Values | None = None, error: InputError | None = None
) -> Response:
    """Show the categories, with a refused `draft` in the form of the one that it `was` for."""
    return page(
        visit,
        "console/categories.html",
        status_of(error) if error else 200,
        counts=visit.collection.category_counts(),
        as_text=_category_as_text,
        was=was,
        draft=draft,
        problem=str(error or ""),
    )


@router.get("/files/{name}")
def file(visit: ThisVisit, name: FileName) -> Response:
    text = console_api.read_file(visit, name).text
    return page(visit, "console/file.html", name=name, text=text, version=version_of(text))


@router.post("/files/{name}")
def save_file(visit: ThisVisit, name: FileName, text: Text = "", version: Text = "") -> Response:
    """After a conflict the page shows what saving would undo, and saving again does that."""
    text, changes = unix_lines(text), ""
    try:
        visit.collection.editor.write(name, text, replacing=version or None)
        visit.collection.add()
    except InputError as error:
        if isinstance(error, ConflictError):
            current = console_api.read_file(visit, name).text
            version, changes = version_of(current), _changes(current, text)
        refused = {"text": text, "version": version, "changes": changes, "problem": str(error)}
        return page(visit, "console/file.html", status_of(error), name=name, **refused)
    return go_to(visit, f"/admin/files/{name}", done=1)


def _changes(old: str, new: str) -> str:
    """Return the lines that only one of the texts has, each after a minus or a plus."""
    before, after = dict.fromkeys(old.splitlines()), dict.fromkeys(new.splitlines())
    removed = [f"- {line}" for line in before if line not in after]
    return "\n".join(removed + [f"+ {line}" for line in after if line not in before])


def _lines(text: str) -> tuple[str, ...]:
    return tuple(line.strip() for line in printable(text).splitlines() if line.strip())
