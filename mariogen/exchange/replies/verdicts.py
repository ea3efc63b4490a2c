"""Which answers a whole reply is left holding."""

from collections.abc import Iterable

from .answers import OTHER, Question
from .english import NAMES
from .phrases import Phrase
from .statements import Rank, Statement, is_word_list, statement
from .text import Sentence

SHORT = 40  # characters of a sentence that could be one in a list of marked answers


def held(last_first: Iterable[Sentence], question: Question) -> set[str]:
    """A firmer statement replaces the answers, and so does a later verdict. One as firm adds to them."""
    statements = _from_the_last_marks(last_first, question)
    if _is_a_list(statements):
        return set()
    answers: set[str] = set()
    rank, previous = Rank.NONE, None
    for each in statements:
        if each.phrase.has("r") and (each.withdraws or rank < Rank.CONCLUSION):
            answers, rank = {OTHER}, Rank.ON_TOPIC  # what is merely mentioned can't undo a refusal
        elif each.withdraws or answers & each.denied:
            answers, rank = set(), Rank.NONE
        firmness = _firmness(each, previous, each is statements[-1])
        if previous and _continues(previous, each):
            answers |= each.answers
        elif each.alternatives and answers and firmness < Rank.VERDICT:
            answers |= each.alternatives
        elif firmness > rank or (firmness == rank and rank in (Rank.CONCLUSION, Rank.VERDICT)):
            answers, rank = set(each.answers), firmness
        elif firmness == rank:
            answers |= each.answers
        previous = each
    return set() if rank < Rank.CONCLUSION and _recites(statements) else answers


def _from_the_last_marks(last_first: Iterable[Sentence], question: Question) -> list[Statement]:
    """Nothing before the last marked answers matters, so it isn't parsed."""
    found: list[Statement] = []
    for sentence in last_first:
        is_enough = found and found[-1].is_marked
        if is_enough and len(sentence.text) > SHORT:
            break
        each = statement(sentence, question)
        if is_enough and not each.is_marked:
            break
        if each.phrase.shape or each.answers:
            found.append(each)
    return found[::-1]


def _is_a_list(statements: list[Statement]) -> bool:
    """Whether it marks three or more answers in a row, or only lists words."""
    if len(statements) < 3:
        return False
    marked = {frozenset(each.answers) for each in statements if each.is_marked and each.answers}
    words = Phrase.joined(part for each in statements for part in (each.phrase, Phrase([","], ",")))
    return len(marked) > 2 or is_word_list(words)


def _recites(statements: list[Statement]) -> bool:
    """Whether it names most of the game, as the rules in a prompt do."""
    return (
        len(NAMES.intersection(token for each in statements for token in each.phrase.tokens)) > len(NAMES) / 2
    )


def _firmness(each: Statement, previous: Statement | None, is_last: bool) -> Rank:
    """An answer is a verdict too if it is all of the last sentence, or follows "Answer:" or "Wait."."""
    closes = is_last and each.rank >= Rank.CONCLUSION and each.phrase.is_direct
    is_announced = previous and not previous.answers and (previous.withdraws or previous.phrase.has("c"))
    is_verdict = closes or (is_announced and each.is_headed)
    return Rank.VERDICT if is_verdict and not each.alternatives else each.rank


def _continues(previous: Statement, each: Statement) -> bool:
    """Whether answers stand side by side, as in a list, or as an option's text stands after its letter."""
    if not (previous.answers and (previous.is_headed or previous.is_marked) and each.is_headed):
        return False
    if each.phrase.has("^[fvn,]*[=>cx]") or previous.phrase.has("[wq].*:$"):
        return False
    if previous.sentence.is_item and not each.sentence.is_item:
        return False
    is_gloss = each.sentence.line == previous.sentence.line and previous.phrase.has("L$")
    is_next = each.phrase.has("^f?L") and not (previous.is_marked or previous.phrase.is_bare)
    is_alone = each.phrase.is_bare and each.rank != Rank.DIRECT
    return is_alone or ((is_gloss or is_next) and previous.answers.isdisjoint(each.answers))
