"""Sending many requests side by side, and stopping once more of them would be wasted."""

import threading
from collections import Counter
from collections.abc import Callable
from concurrent.futures import as_completed
from contextlib import suppress
from dataclasses import dataclass

from mariogen.evaluation.served.inputs import Inputs
from mariogen.evaluation.served.server import NoReplyError, Reply, Server
from mariogen.evaluation.served.usage import Content, Usage, UsageWatch
from mariogen.pipeline.workers import threads
from mariogen.progress import working
from mariogen.qa.question import Question

FAILURES_IN_A_ROW = 8  # after which the server is taken to be down
REFUSALS = (401, 402, 403, 404)  # statuses that no other question would escape
BAD_REQUESTS = (400, 413, 422)  # statuses that may be one question's own, such as a scene that is too long
CUT_OFF_SHARE = 0.1  # of the replies; below it, they are taken to be a model's own endless ones
FEWEST_CUT_OFF = 5  # to stop for
CHECK_TOKENS = 16  # for a reply that nobody reads


@dataclass(frozen=True)
class Limits:
    workers: int = 8
    max_tokens: int | None = None
    keep_going: bool = False  # though replies are cut off, or pictures seem to be dropped


class Asking:
    def __init__(
        self,
        items: list[Question],
        inputs: Inputs,
        server: Server,
        limits: Limits,
        save: Callable[[Question, Reply], None],
    ) -> None:
        self.inputs, self.server, self.limits, self._save = inputs, server, limits, save
        self.failures = Counter[str]()
        self.last_failure: NoReplyError | None = None
        self.truncated: Usage | None = None  # of a request whose pictures were dropped
        self.is_cut_short = False  # whether questions went unasked since replies were being cut off
        self._has_replies, self._replies, self._cut_off = False, 0, 0
        self._patience, self._lock = FAILURES_IN_A_ROW, threading.Lock()
        # The smallest and the largest request go first, so that a server's limits show at once.
        pictures = {item.id: sum(not isinstance(part, str) for part in inputs.parts(item)) for item in items}
        ends = [end(pictures, key=pictures.__getitem__, default=None) for end in (min, max)]
        self._items = sorted(items, key=lambda item: item.id not in ends)
        self._watch = UsageWatch(pictures.values())

    def ask_all(self, *, has_replies: bool) -> None:
        """`has_replies` says that the server has taken such requests before."""
        self._has_replies, items = has_replies, self._items
        # Each thread saves its own reply, so those still on their way at Ctrl-C are kept too.
        label = f"Asking {len(items):,} questions"
        with working(label, len(items)) as advance, threads(self.limits.workers) as executor:
            for future in as_completed([executor.submit(self._ask, item) for item in items]):
                future.result()
                advance(1)

    def _ask(self, item: Question) -> None:
        if not self._should_go_on():
            return
        content = self.inputs.content(item)
        try:
            reply = self._send(content, self.limits.max_tokens)
        except NoReplyError as failure:
            self._note(failure)
            return
        self._save(item, reply)
        with self._lock:
            self._patience, self._has_replies = FAILURES_IN_A_ROW, True
            self._replies, self._cut_off = self._replies + 1, self._cut_off + reply.cut_off
        if reply.prompt_tokens and not self.limits.keep_going:
            self._check_usage(Usage.of(content, reply.prompt_tokens))

    def _send(self, content: Content, max_tokens: int | None) -> Reply:
        setup = self.inputs.setup
        return self.server.ask(setup.model, content, setup.request_fields, max_tokens)

    def _should_go_on(self) -> bool:
        with self._lock:
            if not self.limits.keep_going and self._cut_off >= max(
                FEWEST_CUT_OFF, CUT_OFF_SHARE * self._replies
            ):
                self.is_cut_short = True
            if self._patience <= 0:
                self.failures["Not asked, after those failures."] += 1
            return self._patience > 0 and not self.is_cut_short and not self.truncated

    def _check_usage(self, usage: Usage) -> None:
        with self._lock:
            suspect = None if self.truncated else self._watch.to_check(usage)
        if suspect:
            with suppress(NoReplyError):  # which shows nothing either way
                tokens = self._send(suspect.without_first_picture, CHECK_TOKENS).prompt_tokens
                if tokens and suspect.ignores_a_picture(tokens):
                    self.truncated = suspect

    def _note(self, failure: NoReplyError) -> None:
        with self._lock:
            self.failures[str(failure)] += 1
            self.last_failure = failure
            if failure.status in REFUSALS:
                self._patience = 0
            elif failure.status not in BAD_REQUESTS or not self._has_replies:
                self._patience -= 1
