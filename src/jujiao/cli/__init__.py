"""The command line: read the arguments, call `Collection`, print.

Commands import what they need as they run, so that `--help` answers at once.
"""

import gc
import io
import os
import sys
from typing import Annotated

import typer

from jujiao.cli import crawling, operating, reading, texts, watching
from jujiao.cli.output import Verbose, say, start_logging
from jujiao.cli.serving import Servers
from jujiao.core.errors import InputError, JujiaoError

app = typer.Typer(
    name="jujiao",
    help="Name a topic and a few sites, and get your own search engine on it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for commands in (crawling, reading, watching, operating, texts):
    app.add_typer(commands.app)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"jujiao {version('jujiao')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
    verbose: Verbose = False,
) -> None:
    pass


def main(servers: Servers) -> None:
    # Many small matrices gain nothing from a pool of threads, which would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # The default of 700 spends a tenth of the start-up on searching fresh modules for cycles.
    gc.set_threshold(50_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    start_logging()
    try:
        app(obj=servers)
    except JujiaoError as error:
        say(f"jujiao: {error}")
        sys.exit(2 if isinstance(error, InputError) else 1)
    except OSError as error:
        say(f"jujiao: {error.filename + ': ' if error.filename else ''}{error.strerror or error}")
        sys.exit(1)
    finally:
        # Nor need they be searched on the way out.
        gc.freeze()
