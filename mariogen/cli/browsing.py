"""The local web page."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Option

from mariogen.cli.options import DEFAULT_DATA, Data, SetName, names_in


def browse(
    port: Annotated[
        int | None, Option(metavar="N", min=0, max=65535, help="[default: 8642, or else a free one]")
    ] = None,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Any other lets in those who have the printed link.")
    ] = "127.0.0.1",
    open_page: Annotated[bool, Option("--open", help="Open the page in a browser.")] = False,
    quiz_only: Annotated[
        bool, Option("--quiz-only", help="Serve a blind quiz and nothing else, for participants.")
    ] = False,
    subset: Annotated[list[str] | None, Option(metavar="NAMES", help="Of the quiz.  [default: all]")] = None,
    split: Annotated[str, Option(metavar="NAME", help="Of the quiz.")] = "test",
    limit: Annotated[int, Option(metavar="N", help="The quiz's questions, as `score` samples them.")] = 50,
    answers: Annotated[
        Path | None,
        Option(
            metavar="PATH",
            help="A folder for the quiz's sittings, or a .jsonl file for one.  [default: quiz/]",
        ),
    ] = None,
    set_name: SetName = "default",
    data: Data = DEFAULT_DATA,
) -> None:
    """Look at the questions in a local web page, or take a quiz."""
    import threading
    import webbrowser

    from mariogen.progress import say
    from mariogen.viewer.quiz import Offer
    from mariogen.viewer.server import Server, new_token
    from mariogen.viewer.site import Site, application

    site = Site(data, set_name, answers, Offer(names_in(subset), split, limit, alone=quiz_only))
    server = Server(application(site), host, port, site.sittings.lasting_token if quiz_only else new_token)
    with suppress(KeyboardInterrupt):
        threading.Thread(target=site.warm_up).start()
        print(server.url, flush=True)
        if quiz_only:
            say(f"That address serves the quiz alone. Answers are saved in {site.sittings.place}.")
        elif server.token:
            say("Whoever has that address can read every answer. For participants, add --quiz-only.")
        say("Open it in a browser. Ctrl+C stops the server.")
        if open_page:
            webbrowser.open(server.url)
        server.run()
