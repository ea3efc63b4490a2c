"""The local web page."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Option

import mariogen
from mariogen.cli.options import DEFAULT_DATA, Data, SetName


def browse(
    port: Annotated[
        int | None, Option(metavar="N", min=0, max=65535, help="[default: 8642, or else a free one]")
    ] = None,
    host: Annotated[str, Option(metavar="ADDRESS", help="Any other lets other machines in.")] = "127.0.0.1",
    answers: Annotated[
        Path | None, Option(metavar="FILE", help="Of the quiz.  [default: the data's quiz/answers.jsonl]")
    ] = None,
    open_page: Annotated[bool, Option("--open", help="Open the page in a browser.")] = False,
    set_name: SetName = "default",
    data: Data = DEFAULT_DATA,
) -> None:
    """Browse the questions and their clips in a local web page, or take a quiz."""
    import webbrowser

    from mariogen.progress import say
    from mariogen.store.manifest import set_folder
    from mariogen.viewer.routes import Site
    from mariogen.viewer.server import listen

    dataset = mariogen.load(data, set_name)
    site = Site(dataset, answers or dataset.folder.inside(f"{set_folder(set_name)}quiz/answers.jsonl"))
    with listen(site.routes(), host, port) as server, suppress(KeyboardInterrupt):
        site.warm_up()
        if not server.is_private:
            say("There is no password: whoever can reach this address can read the data and answer the quiz.")
        print(server.url, flush=True)
        say("Open that address. Ctrl+C stops the server.")
        if open_page:
            webbrowser.open(server.url)
        server.serve_forever()
