"""Sending many requests side by side, and stopping once more of them would be wasted."""

import threading
from collections import Counter
from collections.abc import Callable, Collection
from concurrent.futures import as_completed
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from mariogen.evaluation.served.client import ChatClient, Completion, NoReplyError
from mariogen.evaluation.served.inputs import Inputs
from mariogen.pipeline.workers import threads
from mariogen.progress import working
from mariogen.schema.question import Question

FEWEST_PER_PICTURE = 8  # tokens; the most frugal models take twice as many
FEWEST_CHARACTERS, MOST_CHARACTERS = 3, 8  # in a token of text
SHORTFALL = 0.9  # of the tokens that further pictures should add, below which some may be missing
LONG_RUN = 100  # questions, beside which one more request costs nothing
MANY_PICTURES = 20

Content = list[dict[str, Any]]

FAILURES_IN_A_ROW = 8  # after which the server is taken to be down
REFUSALS = (401, 402, 403, 404)  # statuses that no other question would escape
BAD_REQUESTS = (400, 413, 422)  # statuses that may be one question's own, such as a scene that is too long
CUT_OFF_SHARE = 0.1  # of the replies; below it, they are taken to be a model's own endless ones
FEWEST_CUT_OFF = 5  # to stop for
CHECK_TOKENS = 16  # for a reply that nobody reads


class Usage(NamedTuple):
    """A request and its size. A server that drops pictures to fit its context tells only by this count."""

    content: Content
    pictures: int
    characters: int
    tokens: int  # of the prompt, by the server's count

    @classmethod
    def of(cls, content: Content, tokens: int) -> Self:
        texts = [part["text"] for part in content if "text" in part]
        return cls(content, len(content) - len(texts), sum(map(len, texts)), tokens)

    @property
    def without_first_picture(self) -> Content:
        first = next(index for index, part in enumerate(self.content) if "text" not in part)
        return self.content[:first] + self.content[first + 1 :]

    def ignores_a_picture(self, tokens_without_it: int) -> bool:
        """A picture that makes no difference to the count never reached the model."""
        return abs(self.tokens - tokens_without_it) < FEWEST_PER_PICTURE

    def looks_truncated(self, smaller: "Usage") -> bool:
        each = max(
            (smaller.tokens - smaller.characters / FEWEST_CHARACTERS) / smaller.pictures, FEWEST_PER_PICTURE
        )
        # Most contexts are a power of two, and a server drops pictures only until the rest fits.
        room_left = (1 << (self.tokens - 1).bit_length()) - self.tokens
        return (
            self.tokens < self.pictures * FEWEST_PER_PICTURE + self.characters / MOST_CHARACTERS
            or self.tokens - smaller.tokens < SHORTFALL * each * (self.pictures - smaller.pictures)
            or room_left < each
        )


class UsageWatch:
    """Says when the largest request so far is worth a second one, to see whether all its pictures count."""

    def __init__(self, pictures: Collection[int]) -> None:
        """`pictures` has those of each request that the run will send."""
        nothing_to_compare = len(set(pictures)) == 1 and max(pictures) > MANY_PICTURES
        self._always = len(pictures) >= LONG_RUN or nothing_to_compare
        self._ends: list[Usage] = []  # the smallest and the largest
        self._most_checked = 0  # pictures

    def to_check(self, usage: Usage) -> Usage | None:
        if not usage.pictures:
            return None
        self._ends = [end([*self._ends, usage], key=lambda each: each.pictures) for end in (min, max)]
        smallest, largest = self._ends
        if largest.pictures <= self._most_checked or not (self._always or largest.looks_truncated(smallest)):
            return None
        self._most_checked = largest.pictures
        return largest


@dataclass(frozen=True)
class Limits:
    workers: int = 8
    max_tokens: int | None = None
    keep_going: bool = False  # though replies are cut off, or pictures seem to be dropped


class Dispatcher:
    def __init__(
        self,
        items: list[Question],
        inputs: Inputs,
        client: ChatClient,
        limits: Limits,
        save: Callable[[Question, Completion], None],
    ) -> None:
        self.inputs, self.client, self.limits, self._save = inputs, client, limits, save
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

    def _send(self, content: Content, max_tokens: int | None) -> Completion:
        setup = self.inputs.setup
        return self.client.ask(setup.model, content, setup.request_fields, max_tokens)

    def _should_go_on(self) -> bool:
        with self._lock:
            too_many = max(FEWEST_CUT_OFF, CUT_OFF_SHARE * self._replies)
            if not self.limits.keep_going and self._cut_off >= too_many:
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
