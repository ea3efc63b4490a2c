"""What one sentence states: its answers, how firmly it gives them, and what it takes back or leaves open."""

import re
from dataclasses import dataclass, field
from enum import IntEnum

from .answers import OTHER, answers, implied
from .denials import asserted, settled
from .english import HERO
from .phrases import Phrase
from .points import BARE, CORRECTION, DIRECT, MARK, in_prose, is_refused, offered, outright, point_of
from .question import Question
from .text import Sentence

OR_MORE = "answer [comma open]? or maybe? filler* ([content comma] | $)"  # "3 or more"
VAGUE = f"{OR_MORE} | word or maybe? answer filler* $"  # that, or "a red or green koopa"
OPENS_WITH_AN_ANSWER = "^ [filler verb break]* [^break]* answer"  # "Well, it is B"
OPENS_WITH_A_MARK = "^ [filler verb comma because so correction]* mark"  # "My final answer:"
OPENS_WITH_A_CORRECTION = f"^ {CORRECTION}"  # "Wait, it is B"
RETRACTION = "[refusal wrong] | (correction comma? | filler verb) denial filler* $"  # "That isn't right"
NAME_IS = "^ filler* name+ verb"  # "A plant is visible"
FIRST_CLAUSE = "^ [^answer]* (name [^comma because open]*)?"  # "Goomba" in "Goomba, since he stomps it"
BOLD = re.compile(r"\*\*([^*]{1,100})\*\*")


class Rank(IntEnum):
    """How firmly a sentence gives its answer. The examples answer "Which enemy did Mario kill?"."""

    NONE = 0
    NOTE = 1  # an item of a list, a "maybe", or a name from the question
    MENTION = 2  # "A goomba walks in."
    ON_TOPIC = 3  # "He kills a goomba on the way."
    DIRECT = 4  # "Mario killed a goomba."
    STRESSED = 5  # "Option B explains this.", "The victim is a **goomba**.", "So he killed a goomba."
    ALONE = 6  # "B", "It was a goomba.", or as the first sentence, "B, since it dies."
    VERDICT = 7  # "Answer: B", "Actually, B.", "So, B."


@dataclass(slots=True)
class Statement:
    sentence: Sentence
    phrase: Phrase
    answers: set[str] = field(default_factory=set)
    rank: Rank = Rank.NONE
    is_marked: bool = False  # as by "Answer:"
    is_headed: bool = False  # it opens with its answer, which reasons may follow
    offers: set[str] = field(default_factory=set)  # "Or maybe C."
    denies: set[str] = field(default_factory=set)  # "B is wrong."
    withdraws: bool = False  # all that was said before: "Scratch that."


def statement(sentence: Sentence, question: Question) -> Statement:
    stated = settled(question.read(sentence.text), question)
    if question.is_echoed_by(stated):
        return Statement(sentence, stated[:0])
    phrase = asserted(stated, question)
    point = point_of(phrase)
    found = Statement(sentence, phrase, offers=offered(stated[-len(point.tokens) :], question))
    head = outright(point, question)
    named = head or in_prose(point, question)
    if named and not is_refused(point, head):
        found.answers = named | found.offers | ({OTHER} if point.has(VAGUE) else set())
        found.is_marked, found.is_headed = point.has(MARK), bool(head) and phrase.has(OPENS_WITH_AN_ANSWER)
        found.rank = _rank(found, point, question)
    elif unnamed := implied(point, question):
        found.answers, found.is_marked = unnamed, point.has("mark")
        found.rank = Rank.VERDICT if found.is_marked else Rank.NOTE
    elif point.has("^ mark") and _is_blank(phrase, point):
        found.is_marked = found.withdraws = True
    elif not phrase.has("[word asked query if]"):
        found.denies = answers(stated, question)
        found.withdraws = phrase.has(RETRACTION) and not phrase.has("denied")
    return found


def _is_blank(phrase: Phrase, point: Phrase) -> bool:
    """As "Answer: N/A" and a lone "Answer:" are, but not "the answer is based on the frames"."""
    return point.has("refusal") or (phrase.has(OPENS_WITH_A_MARK) and point.tokens[0].endswith(":"))


def _rank(found: Statement, point: Phrase, question: Question) -> Rank:
    lettered, bare, direct = point.has("letter"), point.has(BARE), point.has(DIRECT)
    concludes = point.has("^ so")
    if found.is_marked or (concludes and bare and (lettered or found.is_headed)):
        return Rank.VERDICT
    if point.has(OPENS_WITH_A_CORRECTION) and (lettered or direct or question.is_about(point)):
        return Rank.VERDICT
    if found.sentence.is_item or point.has("maybe"):
        return Rank.NOTE
    if found.is_headed and (bare or found.sentence.is_first) and not _sets_the_scene(point):
        return Rank.ALONE
    on_topic = question.is_about(point)
    if lettered or _is_bold(found, question) or (concludes and (direct or on_topic)):
        return Rank.STRESSED
    if found.answers <= question.tokens:
        return Rank.ON_TOPIC if on_topic else Rank.NOTE
    return Rank.DIRECT if direct else Rank.ON_TOPIC if on_topic else Rank.MENTION


def _sets_the_scene(point: Phrase) -> bool:
    """As "Mario is small" does."""
    return point.has(NAME_IS) or not HERO.isdisjoint(point.find(FIRST_CLAUSE)[0].tokens)


def _is_bold(found: Statement, question: Question) -> bool:
    bold = BOLD.findall(found.sentence.text)
    return any(answers(question.read(text), question) == found.answers for text in bold)
