"""What all commands share: opening the collection, and printing."""

import json
import os
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from jujiao.core.names import DEFAULT_FOLDER
from jujiao.core.printing import printable, printable_json

if TYPE_CHECKING:
    from jujiao.collection import Collection

Dir = Annotated[Path, typer.Option("--dir", metavar="DIR", help="The collection's folder.")]
HERE = Path(DEFAULT_FOLDER)
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def say(message: object) -> None:
    """Progress and errors go to standard error."""
    print(printable(str(message)), file=sys.stderr, flush=True)


def show(*lines: str) -> None:
    for line in lines:
        print(printable(line))


def show_json(report: Any) -> None:
    plain = report if isinstance(report, list | dict) else asdict(report)
    print(printable_json(json.dumps(plain, ensure_ascii=False)))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def page_url(typed: str) -> str:
    """An imported file may be named by its path."""
    is_file = typed.startswith(("/", "./")) or os.path.isfile(typed)  # noqa: PTH113 (never raises)
    return Path(typed).resolve().as_uri() if is_file and typed[:2] != "//" else typed


def open_collection(folder: Path, create: bool = False) -> "Collection":
    from jujiao.collection import Collection

    return Collection(folder, create=create, on_problem=say)
