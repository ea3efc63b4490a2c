"""Noticing that a server drops pictures to fit its context, which it tells only by its count of tokens."""

from typing import NamedTuple

FEWEST_PER_PICTURE = 16  # tokens; the most frugal models take several times as many
MOST_CHARACTERS_PER_TOKEN = 8
NEAR_MISSES = 3  # prompts that end just short of a context's size, before that is no longer luck
ROUTINE_CHECK = 100  # the reply that is checked anyway, since prompts of one length may give no sign


class Usage(NamedTuple):
    pictures: int
    characters: int
    tokens: int  # of the prompt, by the server's count

    @property
    def is_too_low(self) -> bool:
        return self.tokens < self.pictures * FEWEST_PER_PICTURE + self.characters / MOST_CHARACTERS_PER_TOKEN

    @property
    def nearly_fills_a_context(self) -> bool:
        """Contexts are powers of two, and a server drops pictures only until the rest fits."""
        return (1 << (self.tokens - 1).bit_length()) - self.tokens < 2 * self.tokens / self.pictures

    def fails_to_grow_from(self, other: "Usage") -> bool:
        more = self.pictures - other.pictures
        return more > 1 and self.tokens - other.tokens < more * FEWEST_PER_PICTURE


class UsageWatch:
    """Picks out the few requests that are worth a second one, to see whether all of their pictures count."""

    def __init__(self) -> None:
        self._by_pictures: dict[int, Usage] = {}
        self._replies = self._near_misses = 0
        self._most_checked = 0  # pictures

    def should_check(self, usage: Usage) -> bool:
        if usage.pictures <= self._most_checked:
            return False
        self._by_pictures[usage.pictures] = usage
        self._replies += 1
        self._near_misses += usage.nearly_fills_a_context
        is_due = (
            self._replies == ROUTINE_CHECK
            or usage.is_too_low
            or (usage.nearly_fills_a_context and self._near_misses >= NEAR_MISSES)
            or any(map(usage.fails_to_grow_from, self._by_pictures.values()))
        )
        if is_due:
            self._most_checked = usage.pictures
        return is_due


def was_dropped(usage: Usage, tokens_without_first_picture: int) -> bool:
    """A picture that makes no difference to the count never reached the model."""
    return abs(usage.tokens - tokens_without_first_picture) < FEWEST_PER_PICTURE
