"""Which answers a whole reply is left holding."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from .answers import OTHER, is_word_list
from .english import KINDS
from .phrases import Phrase
from .points import BARE, DIRECT
from .question import Question
from .statements import Rank, Statement, statement
from .text import Sentence

SHORT = 40  # characters of a sentence that could be one in a list of marked answers
STARTS_ANEW = "^ [filler verb denial comma]* [mark so correction wrong]"  # "No, the answer is C"
ENDS_WITH_A_LETTER = "letter $"  # "The answer is B."
OPENS_WITH_A_LETTER = "^ filler? letter"  # "Option B: 60%"


def held(last_first: Iterable[Sentence], question: Question) -> set[str]:
    """A firmer statement replaces the answers, and so does a later verdict. One as firm adds to them."""
    sentences = _gathered(last_first, question) if question.ask == "order" else last_first
    statements = _since_the_last_marks(sentences, question)
    answers, rank = set[str](), Rank.NONE
    for previous, each in zip([None, *statements], statements, strict=False):
        if each.phrase.has("refusal") and (each.withdraws or rank < Rank.ALONE or _declines(previous, each)):
            answers, rank = {OTHER}, Rank.ON_TOPIC  # what is merely mentioned can't undo a refusal
        elif each.withdraws or answers & each.denies:
            answers, rank = set(), Rank.NONE
        firmness = Rank.VERDICT if _is_promoted(each, previous, each is statements[-1]) else each.rank
        if previous and _side_by_side(previous, each):
            answers |= each.answers
        elif answers and each.offers and firmness < Rank.VERDICT:
            answers |= each.offers
        elif firmness > rank or firmness == Rank.VERDICT:
            answers, rank = set(each.answers), firmness
        elif firmness == rank:
            answers |= each.answers
    return set() if len(statements) > 2 and _is_a_list(statements, rank) else answers


def _declines(previous: Statement | None, refusal: Statement) -> bool:
    """A lone "No" is no guess before "As a text model, I can't watch", but is before "I can't see a jump"."""
    return previous is not None and previous.phrase.tokens == ["no"] and not refusal.phrase.has("asked")


def _gathered(last_first: Iterable[Sentence], question: Question) -> Iterator[Sentence]:
    """An order that is given one picture a sentence, as one sentence."""
    for has_one, group in groupby(last_first, lambda each: len(question.read(each.text).find("name")) == 1):
        run = list(group)
        whole = Phrase.joined([question.read(each.text) for each in reversed(run) if has_one])
        numbers = whole.tokens_of("name")
        describes = whole.has("word") and numbers == sorted(numbers)  # the pictures as they are shown
        is_order = len(numbers) >= len(question.item["value"].split()) and not describes
        yield from [Sentence(" ".join(numbers), run[0].line)] if is_order else run


def _since_the_last_marks(last_first: Iterable[Sentence], question: Question) -> list[Statement]:
    """Nothing before the last run of marked answers matters, so it isn't parsed."""
    found: list[Statement] = []
    for sentence in last_first:
        is_enough = found and found[-1].is_marked
        if is_enough and len(sentence.text) > SHORT:
            break
        each = statement(sentence, question)
        if is_enough and not each.is_marked:
            break
        found += [each] if each.phrase.tokens else []
    return found[::-1]


def _is_promoted(each: Statement, previous: Statement | None, is_last: bool) -> bool:
    """An answer is a verdict too if it is all of the last sentence, or follows a lone "Answer:" or "Wait"."""
    closes = is_last and each.rank == Rank.ALONE and each.phrase.has(DIRECT)
    follows = previous and not previous.answers and (previous.withdraws or previous.phrase.has("correction"))
    return bool(closes or (follows and each.is_headed)) and not each.offers


def _side_by_side(previous: Statement, each: Statement) -> bool:
    """As a gloss does ("A. goomba"), a next option ("A: 60%. B: 40%") or a lone answer ("A. B.")."""
    if not (previous.answers and (previous.is_headed or previous.is_marked) and each.is_headed):
        return False
    if each.phrase.has(STARTS_ANEW) or (previous.sentence.is_item and not each.sentence.is_item):
        return False  # a new verdict, or a choice below the options
    is_gloss = each.sentence.line == previous.sentence.line and previous.phrase.has(ENDS_WITH_A_LETTER)
    is_next = each.phrase.has(OPENS_WITH_A_LETTER) and not (previous.is_marked or previous.phrase.has(BARE))
    is_alone = each.phrase.has(BARE) and each.rank != Rank.DIRECT
    return is_alone or ((is_gloss or is_next) and previous.answers.isdisjoint(each.answers))


def _is_a_list(statements: list[Statement], rank: Rank) -> bool:
    """It marks three answers in a row, only lists words, or names most of the game, as the rules do."""
    marked = {frozenset(each.answers) for each in statements if each.is_marked and each.answers}
    whole = Phrase.joined([each.phrase for each in statements])
    recites = rank < Rank.ALONE and len(KINDS.keys() & whole.tokens) > len(KINDS) / 2
    return len(marked) > 2 or is_word_list(whole) or recites
