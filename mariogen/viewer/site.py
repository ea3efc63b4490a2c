"""The site, and every address that its page uses.

A route's arguments are the request's, checked by their types.
"""

import json
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from http import HTTPStatus
from importlib.resources import files
from pathlib import Path, PurePosixPath
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import ArgsKwargs
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from mariogen.dataset import Dataset
from mariogen.errors import InputError, describe
from mariogen.store.manifest import DEFAULT_SET, MANIFEST, set_folder
from mariogen.viewer.browsing import Browsing
from mariogen.viewer.clips import Clips
from mariogen.viewer.quiz import Offer, Quiz
from mariogen.viewer.server import JSON, json_body
from mariogen.viewer.sittings import Sittings

Method = Callable[..., Any]  # returns bytes, or data for JSON

# These give answers away, so they are refused when the quiz is served alone or a browser's sitting is blind.
BROWSING: dict[str, Method] = {
    "/api/overview": Browsing.overview,
    "/api/questions": Browsing.questions,
    "/api/question": Browsing.question,
    "/api/models": Browsing.models,
    "/api/predictions": Browsing.predictions,
    "/api/commentary": Browsing.commentary,
    "/api/boxes": Browsing.boxes,
    "/api/statistics": Browsing.statistics,
    "/api/sittings": Browsing.sittings,
    "/frames.png": Browsing.frames,
    "/keyframe.png": Browsing.keyframe,
    "/clip.mp4": Browsing.video,
    "/sunburst.png": Browsing.sunburst,
}
QUIZ: dict[str, Method] = {
    "/api/guide": Quiz.guide,
    "/api/quiz/sitting": Quiz.sheet,
    "/api/quiz/question": Quiz.question,
    "/quiz/frames.png": Quiz.frames,
    "/quiz/keyframe.png": Quiz.keyframe,
}
POSTED: dict[str, Method] = {"/api/quiz/begin": Quiz.begin, "/api/quiz/answer": Quiz.answer}

COOKIE = "mariogen-sitting"  # the key of the sitting that a browser is in
BODY = TypeAdapter(dict[str, Any])
TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
    ".png": "image/png",
    ".mp4": "video/mp4",
}


class Site:
    """What the server shows: a question set as it is now, also after a rebuild."""

    def __init__(
        self, path: Path, set_name: str = DEFAULT_SET, answers: Path | None = None, offer: Offer | None = None
    ) -> None:
        self.path, self.set_name, self.offer = path, set_name, offer or Offer()
        folder = Dataset(path, set_name).folder
        self.sittings = Sittings(answers or folder.inside(f"{set_folder(set_name)}quiz/any").parent, set_name)
        self._opened, self._opening = lru_cache(1)(self._open), threading.Lock()
        self._views()  # a set or a sample that can't be served is refused now

    @property
    def quiz(self) -> Quiz:
        return self._views()[0]

    @property
    def browsing(self) -> Browsing:
        return self._views()[1]

    def warm_up(self) -> None:
        """Do now what would hold up the first question."""
        with suppress(InputError):  # the page says what is wrong
            for row in self.browsing.questions()["rows"][:1]:
                self.browsing.question(row["id"])
            self.browsing.clips.paint_art()

    def _views(self) -> tuple[Quiz, Browsing]:
        with self._opening:
            return self._opened((self.path / MANIFEST).stat().st_mtime_ns)

    def _open(self, modified: int) -> tuple[Quiz, Browsing]:
        """`modified` is for the cache: whatever changes the data writes the manifest."""
        clips = Clips(Dataset(self.path, self.set_name))
        quiz = Quiz(clips, self.sittings, self.offer)
        return quiz, Browsing(clips, quiz)


def application(site: Site) -> Starlette:
    def quiz(_: Request) -> Quiz:
        return site.quiz

    def browsing(request: Request) -> Browsing:
        if site.quiz.withholds(request.cookies.get(COOKIE)):
            raise HTTPException(HTTPStatus.FORBIDDEN, "Answers are withheld during a blind quiz.")
        return site.browsing

    def setup(request: Request) -> Response:
        return _response(site.quiz.setup(request.cookies.get(COOKIE)))

    assets = [asset.name for asset in (files(__package__) / "assets").iterdir() if asset.is_file()]
    routes = [
        _asset("/", "index.html"),
        *(_asset(f"/{name}", name) for name in assets),
        Route("/api/setup", setup),
        *(_route("GET", path, method, browsing) for path, method in BROWSING.items()),
        *(_route("GET", path, method, quiz) for path, method in QUIZ.items()),
        *(_route("POST", path, method, quiz) for path, method in POSTED.items()),
    ]
    faults = (InputError, ValidationError, OSError)
    return Starlette(routes=routes, exception_handlers=dict.fromkeys(faults, _fault))


def _asset(path: str, name: str) -> Route:
    return Route(path, lambda _: _response((files(__package__) / "assets" / name).read_bytes(), name))


def _route(verb: str, path: str, method: Method, owner: Callable[[Request], object]) -> Route:
    # Before pydantic 2.14, `validate_call` raises a TypeError on a request with an argument named "self".
    call = TypeAdapter[Any](method).validate_python  # type: ignore[arg-type]

    async def endpoint(request: Request) -> Response:
        given = BODY.validate_json(await json_body(request)) if verb == "POST" else request.query_params
        result = await run_in_threadpool(lambda: call(ArgsKwargs((owner(request),), dict(given))))
        return _response(result, path)

    return Route(path, endpoint, methods=[verb])


def _response(result: Any, name: str = "") -> Response:
    if isinstance(result, bytes):
        return Response(result, media_type=TYPES[PurePosixPath(name).suffix])
    return Response(json.dumps(result), media_type=JSON)


def _fault(_: Request, error: Exception) -> Response:
    status, message = HTTPStatus.BAD_REQUEST, str(error)
    if isinstance(error, OSError):
        status, message = HTTPStatus.INTERNAL_SERVER_ERROR, f"{error.strerror}: {error.filename}"
    elif isinstance(error, ValidationError):
        message = describe(error)
    return PlainTextResponse(message.encode(errors="replace"), status)
