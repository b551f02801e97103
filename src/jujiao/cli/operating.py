"""The commands by which the operator steers a collection."""

from typing import Annotated

import typer

from jujiao.cli.console import HERE, Dir, Json, open_collection, say, show, show_json
from jujiao.cli.options import LOOPBACK, PORT, Host, Port
from jujiao.cli.progress import stop_signal
from jujiao.core.errors import InputError

app = typer.Typer()

Urls = Annotated[list[str], typer.Argument(metavar="URL...")]


@app.command()
def serve(dir: Dir = HERE, host: Host = LOOPBACK, port: Port = PORT) -> None:
    """Serve the search page, the console and the JSON API."""
    from jujiao.cli.serving import serving

    with stop_signal() as stop, open_collection(dir) as collection, serving(collection, host, port):
        stop.wait()


@app.command()
def topic(
    dir: Dir = HERE,
    limit: Annotated[int, typer.Option(metavar="N", min=1, help="How many words.")] = 50,
    as_json: Json = False,
) -> None:
    """Show the topic's lexicon: its words and their weights."""
    with open_collection(dir) as collection:
        lexicon = collection.lexicon(limit)
        if not collection.settings.focused:
            say("This collection has no topic. Give it one with `jujiao add --topic WORDS`.")
    if as_json:
        show_json([{"word": word, "weight": float(weight)} for word, weight in lexicon])
    else:
        show(*(f"{weight:6.3f}  {word}" for word, weight in lexicon))


@app.command()
def mark(
    urls: Urls,
    dir: Dir = HERE,
    on_topic: Annotated[
        bool | None, typer.Option("--on/--off", help="The pages are on, or off, topic.")
    ] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Take their marks back.")] = False,
) -> None:
    """Mark pages on or off topic. The model learns, and judges the stored pages again."""
    if (on_topic is None) != clear:
        raise InputError("give one of --on, --off and --clear")
    with open_collection(dir) as collection:
        for url in urls:
            collection.mark(url, on_topic)
        say(f"Marked. Hidden as off topic now: {collection.status().hidden:,}.")
