"""The commands that show how files and text are read. They need no collection."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from jujiao.cli.output import HERE, say
from jujiao.core.names import SegmenterName

if TYPE_CHECKING:
    from jujiao.parse.pipeline import Recipe

app = typer.Typer()

OptionalDir = Annotated[
    Path | None,
    typer.Option("--dir", metavar="DIR", help="Use this collection's settings and word lists."),
]


@app.command()
def extract(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...")], dir: OptionalDir = None
) -> None:
    """Show what is read in each file, as one line of an export."""
    from jujiao.collection.formats import as_jsonl
    from jujiao.ingest.importer import extract_files

    failed = False
    for file, page in zip(files, extract_files(files, _recipe(dir)), strict=True):
        sys.stdout.writelines(as_jsonl([page]))
        if page.error:
            say(f"{file}: {page.error}")
            failed = True
    raise typer.Exit(failed)


@app.command()
def segment(
    method: Annotated[SegmenterName | None, typer.Option(help="How Chinese is cut.")] = None,
    dir: OptionalDir = None,
) -> None:
    """Cut standard input into words. Each line gives a line, with spaces between its words."""
    recipe = _recipe(dir)
    analyser = replace(recipe, segmenter=method or recipe.segmenter).analyser
    for line in sys.stdin.buffer:
        print(" ".join(analyser.segment(line.decode("utf-8-sig", "replace").rstrip("\r\n"))))


def _recipe(folder: Path | None) -> "Recipe":
    from jujiao.collection import Collection
    from jujiao.parse.pipeline import Recipe

    if folder is None and not Collection.exists(HERE):
        return Recipe()
    with Collection(folder or HERE, create=False) as collection:
        return collection.recipe
