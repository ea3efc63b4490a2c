"""Asking a served model many questions, and paying for none twice."""

import hashlib
import re
import threading
from collections import Counter
from concurrent.futures import as_completed
from pathlib import Path

from mariogen.dataset import Dataset
from mariogen.errors import InputError
from mariogen.exchange.served.inputs import Inputs
from mariogen.exchange.served.journal import Entry, Journal
from mariogen.exchange.served.server import KEY_VARIABLE, NoReplyError, Server
from mariogen.exchange.served.setup import Setup
from mariogen.pipeline.workers import threads
from mariogen.progress import say, working
from mariogen.qa.question import Question, Questions
from mariogen.store.files import locked
from mariogen.store.manifest import set_folder

FAILURES_IN_A_ROW = 8  # after which the server is taken to be down
REFUSALS = (401, 403, 404)  # statuses that no other question would escape
BAD_REQUESTS = (400, 413, 422)  # statuses that may be one question's own, such as a scene that is too long
ADVICE = {
    400: "If it takes fewer images, lower --frames or give --no-legend.",
    401: f"Set {KEY_VARIABLE}.",
    404: "Check --model, and --base-url, which most often ends in /v1.",
}


def default_path(data: Dataset, setup: Setup) -> Path:
    model = re.sub(r"[^A-Za-z0-9]+", "-", setup.model).strip("-")[-80:]
    name = f"{model}-{setup.input}-{_digest(setup.model_dump_json())[:8]}.jsonl"
    return data.folder.inside(f"{set_folder(data.set)}evaluations/{name}")


def evaluate(
    data: Dataset, questions: Questions, setup: Setup, server: Server, out: Path, workers: int
) -> Counter[str]:
    """Add the replies that `out` lacks. Returns how many questions are left without one, by cause."""
    if out.suffix.lower() != ".jsonl":
        raise InputError(f"--out must be a file that ends in .jsonl, not {out}.")
    inputs = Inputs(data, setup)
    requests = {item.id: _digest(repr((setup.model, item.skin, inputs.parts(item)))) for item in questions}
    _say_reach(questions, setup)
    with locked(out, file=True):  # two runs would pay for each reply twice
        journal = Journal(out, requests, server.max_tokens)
        waiting = [item for item in questions if item.id not in journal.ids]
        say(f"{len(questions) - len(waiting):,} of {len(questions):,} replies are already in {out}.")
        run = _Run(inputs, server, journal, requests)
        run.ask_all(waiting, workers)
    if run.last_failure and journal.ids.isdisjoint(requests):
        advice = ADVICE.get(run.last_failure.status or 0, "")
        raise InputError(f"No reply from the server: {run.last_failure} {advice}".strip())
    return run.failures


class _Run:
    def __init__(self, inputs: Inputs, server: Server, journal: Journal, requests: dict[str, str]) -> None:
        self.inputs, self.server, self.journal, self.requests = inputs, server, journal, requests
        self.failures = Counter[str]()
        self.last_failure: NoReplyError | None = None
        self._patience, self._lock = FAILURES_IN_A_ROW, threading.Lock()

    def ask_all(self, items: list[Question], workers: int) -> None:
        # Each thread saves its own reply, so those still on their way at Ctrl-C are kept too.
        with working(f"Asking {len(items):,} questions", len(items)) as advance, threads(workers) as executor:
            for future in as_completed([executor.submit(self._ask, item) for item in items]):
                future.result()
                advance(1)

    def _ask(self, item: Question) -> None:
        setup = self.inputs.setup
        with self._lock:
            if self._patience <= 0:
                self.failures["Not asked, after those failures."] += 1
                return
        try:
            reply = self.server.ask(setup.model, self.inputs.content(item))
        except NoReplyError as failure:
            self._note(failure)
            return
        entry = Entry(
            id=item.id,
            prediction=reply.text,
            cut_off=reply.cut_off,
            model=setup.model,
            input=setup.input,
            max_tokens=self.server.max_tokens,
            request=self.requests[item.id],
        )
        self.journal.add(entry)
        with self._lock:
            self._patience = FAILURES_IN_A_ROW

    def _note(self, failure: NoReplyError) -> None:
        with self._lock:
            self.failures[str(failure)] += 1
            self.last_failure = failure
            if failure.status in REFUSALS:
                self._patience = 0
            elif failure.status not in BAD_REQUESTS or not self.journal.ids:
                self._patience -= 1


def _say_reach(questions: Questions, setup: Setup) -> None:
    if setup.input in ("video", "shuffled"):
        count = sum(map(setup.is_out_of_reach, questions))
        advice = " Raise --frames, or leave them out with --fps." if count else ""
        say(f"This frame rate puts {count:,} of {len(questions):,} questions out of reach.{advice}")


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=8).hexdigest()
