"""The commands that show how files and text are read. They need no collection."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from jujiao.cli.output import say
from jujiao.core.names import SegmenterName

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
    from jujiao.collection.standalone import extract_files

    failed = False
    for file, page in zip(files, extract_files(files, dir), strict=True):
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
    from jujiao.collection.standalone import segment_lines

    lines = (line.decode("utf-8-sig", "replace").rstrip("\r\n") for line in sys.stdin.buffer)
    for words in segment_lines(lines, method, dir):
        print(" ".join(words))
