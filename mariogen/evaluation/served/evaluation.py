"""Asking a served model many questions, and paying for none twice."""

import hashlib
import re
from collections import Counter
from itertools import count
from pathlib import Path
from typing import NamedTuple

from mariogen.dataset import Dataset
from mariogen.errors import CheckError, InputError
from mariogen.evaluation.sampling import Sampling
from mariogen.evaluation.served.client import ChatClient, Completion
from mariogen.evaluation.served.dispatch import CUT_OFF_SHARE, Dispatcher, Limits
from mariogen.evaluation.served.inputs import Frame, Inputs
from mariogen.evaluation.served.journal import Entry, Journal, read_entries
from mariogen.evaluation.served.setup import Setup
from mariogen.progress import say
from mariogen.schema.question import Question, Questions
from mariogen.store.files import locked
from mariogen.store.manifest import set_folder

NEARLY = 0.75  # a prompt with this share of a truncated one's tokens may have been truncated too


class Evaluated(NamedTuple):
    path: Path  # of the replies
    questions: Questions
    failures: Counter[str]  # how many questions are left without a reply, by cause
    is_mostly_whole: bool  # whether few enough replies were cut off


class Evaluation:
    def __init__(self, data: Dataset, sampling: Sampling, setup: Setup, limits: Limits) -> None:
        self.data, self.setup, self.limits = data, setup, limits
        self.sampling = sampling.model_copy(update={"subsets": tuple(data.subsets_named(sampling.subsets))})
        self.questions = self.sampling.questions(data, setup.lexicon)
        self._inputs = Inputs(data, setup)
        self._requests = {item.id: self._request(item) for item in self.questions}
        self._known = set(data.ids())

    def run(self, client: ChatClient, out: Path | None = None) -> Evaluated:
        """Add the replies that `out` lacks. By default it is a file in the set's `evaluations/`."""
        if out and out.suffix.lower() != ".jsonl":
            raise InputError(f"--out must be a file that ends in .jsonl, not {out}.")
        out, reusable = (out, []) if out else self._default_file()
        with locked(out, file=True):  # two runs would pay for each reply twice
            journal = Journal(out, self._entries_to_keep(out, reusable))
            waiting = [item for item in self.questions if item.id not in journal.entries]
            total = len(self.questions)
            say(f"{total - len(waiting):,} of {total:,} replies are already in {out}.")
            dispatcher = Dispatcher(
                waiting, self._inputs, client, self.limits, lambda *reply: journal.add(self._entry(*reply))
            )
            earlier = set(journal.entries)
            try:
                dispatcher.ask_all(has_replies=bool(earlier))
            finally:
                if dispatcher.truncated:
                    least = NEARLY * dispatcher.truncated.tokens
                    journal.remove(
                        lambda entry: entry.id not in earlier and (entry.prompt_tokens or 0) >= least
                    )
        replies = [entry for id, entry in journal.entries.items() if id in self._requests]
        _check(dispatcher, replies, out)
        is_mostly_whole = sum(entry.cut_off for entry in replies) < CUT_OFF_SHARE * len(replies)
        return Evaluated(out, self.questions, dispatcher.failures, is_mostly_whole or self.limits.keep_going)

    def _default_file(self) -> tuple[Path, list[Entry]]:
        """Each build has its own. The replies of other builds to the very same requests are used again."""
        model = re.sub(r"[^A-Za-z0-9]+", "-", self.setup.model).strip("-")[-80:]
        stem = f"{model}-{self.setup.input}-{_digest(self.setup.model_dump_json())[:8]}"
        reusable = list[Entry]()
        for number in count(1):
            name = f"{stem}-{number}" if number > 1 else stem
            path = self.data.folder.inside(f"{set_folder(self.data.set)}evaluations/{name}.jsonl")
            if all(map(self._belongs, entries := read_entries(path))):
                break
            reusable += (entry for entry in entries if self._requests.get(entry.id) == entry.request)
        return path, [entry.model_copy(update={"sampling": self.sampling}) for entry in reusable]

    def _entries_to_keep(self, out: Path, reusable: list[Entry]) -> list[Entry]:
        if not all(map(self._belongs, saved := read_entries(out))):
            raise InputError(
                f"{out} has replies to other prompts, of another model or of an earlier build. "
                "Choose another --out."
            )
        return [
            entry
            for entry in [*reusable, *saved]
            if not (entry.id in self._requests and entry.could_finish_with(self.limits.max_tokens))
        ]

    def _belongs(self, entry: Entry) -> bool:
        if entry.id in self._requests:
            return entry.request == self._requests[entry.id]
        return entry.id in self._known and (entry.model, entry.input) == (self.setup.model, self.setup.input)

    def _request(self, item: Question) -> str:
        return _digest(
            repr((self.setup.model, self.setup.request_fields, item.skin, self._inputs.parts(item)))
        )

    def _entry(self, item: Question, reply: Completion) -> Entry:
        return Entry(
            id=item.id,
            prediction=reply.text,
            cut_off=reply.cut_off,
            model=self.setup.model,
            input=self.setup.input,
            request=self._requests[item.id],
            open_ended=not self.setup.options,
            frames=sum(isinstance(part, Frame) for part in self._inputs.parts(item)),
            settings=self.setup.describe(self.limits.max_tokens),
            max_tokens=self.limits.max_tokens,
            prompt_tokens=reply.prompt_tokens,
            sampling=self.sampling,
        )


def _check(dispatcher: Dispatcher, replies: list[Entry], out: Path) -> None:
    """A run that stopped for one of these reasons has no fair figure to report."""
    if usage := dispatcher.truncated:
        raise CheckError(
            f"Stopped, since the server drops frames: it counts {usage.tokens:,} tokens for {usage.pictures} "
            "pictures, and as many for one fewer. This run's replies to such requests were discarded. "
            "Give the server a longer context, or lower --frames. If it merely leaves pictures out of its "
            "count, pass --keep-going."
        )
    if dispatcher.is_cut_short:
        raise CheckError(
            f"Stopped, since {sum(entry.cut_off for entry in replies):,} of the {len(replies):,} replies in "
            f"{out} were cut off. Run this again with a higher --max-tokens, or with --keep-going."
        )
    if dispatcher.last_failure and not replies:
        variable = dispatcher.client.credentials.variable
        advice = {
            400: "If it takes fewer images, lower --frames or give --no-legend.",
            401: f"Check {variable}." if variable else "Name the variable with its key in --api-key-env.",
            404: "Check --model, and --base-url, which most often ends in /v1.",
        }.get(dispatcher.last_failure.status or 0, "")
        raise InputError(f"No reply from the server: {dispatcher.last_failure} {advice}".strip())


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="backslashreplace"), digest_size=8).hexdigest()
