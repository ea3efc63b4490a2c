"""Noticing that a server drops pictures to fit its context, which it tells only by its count of tokens."""

from collections.abc import Collection
from typing import Any, NamedTuple, Self

FEWEST_PER_PICTURE = 8  # tokens; the most frugal models take twice as many
FEWEST_CHARACTERS, MOST_CHARACTERS = 3, 8  # in a token of text
SHORTFALL = 0.9  # of the tokens that further pictures should add, below which some may be missing
LONG_RUN = 100  # questions, beside which one more request costs nothing
MANY_PICTURES = 20

Content = list[dict[str, Any]]


class Usage(NamedTuple):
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
