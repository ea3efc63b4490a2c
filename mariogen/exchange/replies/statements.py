"""What one sentence states: its answers, how firmly it gives them, and what it takes back or leaves open."""

import re
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import takewhile

from .answers import OTHER, Question
from .denials import ONE, asserted, settled
from .english import ANSWERS, HERO
from .phrases import BREAKS, Phrase
from .text import Sentence

LONGEST = 200  # terms of a sentence that are parsed

MARK = rf"=|{ONE}(?::[Nf&]+)?[:,(]?[fv]{{0,2}}y(?=[fv]*(?:[{BREAKS}]|$))"  # "the answer is B", "B is correct"
# A correction, a refusal or a "but" before a mark, after which the sentence starts anew.
TURN = re.compile(rf"(?:^[fv,c]*x(?![NL])|[cr]|b(?=[,fv]*(?:{MARK})))(?=.*[NL])")
LAST_SO = re.compile(">(?=[^>]*[NL][^NL]*$)")
OPENS_WITH_AN_ANSWER = f"^[{BREAKS}]*[^{BREAKS}]*[NL]"
IDENTIFIES = "[wq]vN+$"  # "the last one is a plant"
RETRACTION = "[rx]|^[c,]*nf*[,c]*$|fvnf$"  # "I can't tell", "Scratch that", "That isn't right"
VAGUE = "[NL][,(]?om?f*(?:[wkq,]|$)|[wk]om?[NL]f*$"  # "3 or more"
ASIDE = r"(?<=[NL])\([^()]*[wkq][^()]*\)"  # which doesn't end a list: "A (60%), B (40%)"
BOLD = re.compile(r"\*\*([^*]{1,100})\*\*")


class Rank(IntEnum):
    """How firmly a sentence gives its answer."""

    NONE = 0
    HINT = 1  # without naming it
    ITEM = 2  # in a list or a table
    ITEM_ON_TOPIC = 3
    MENTION = 4
    ON_TOPIC = 5  # with the action that is asked about
    DIRECT = 6  # in the question's own words
    STRESSED = 7  # by its letter, or in bold
    CONCLUSION = 8
    BARE = 9  # alone, or at the head of the reply
    VERDICT = 10


@dataclass(slots=True)
class Statement:
    sentence: Sentence
    phrase: Phrase
    answers: set[str] = field(default_factory=set)
    rank: Rank = Rank.NONE
    is_marked: bool = False  # as by "Answer:"
    is_headed: bool = False  # it opens with its answer, which reasons may follow
    alternatives: set[str] = field(default_factory=set)  # "or maybe C"
    denied: set[str] = field(default_factory=set)  # by a sentence that does nothing else
    withdraws: bool = False  # all that was said before


def statement(sentence: Sentence, question: Question) -> Statement:
    whole = question.read(sentence.text)
    if len(whole.shape) > LONGEST:
        if "=" not in whole.shape:
            return Statement(sentence, whole[:0], {OTHER}, Rank.MENTION)
        whole = whole[max(whole.shape.rfind("=") - 10, 0) :][:LONGEST]  # with any denial of the mark
    if question.is_echoed_by(whole):
        return Statement(sentence, whole[:0])
    stated = settled(whole, question)
    phrase = asserted(stated, question)
    start, is_marked = _point(phrase)
    lead, point = phrase[:start], phrase[start:]
    found = Statement(sentence, phrase, is_marked=is_marked)
    found.alternatives = _alternatives(stated[start:], question)
    _give_answers(found, lead, point, question)
    if not found.answers:
        found.is_marked = found.withdraws = is_marked and _is_blank(lead, point)
        if not phrase.has("[wkq?i]"):
            found.denied = question.answers(stated)
            found.withdraws |= not phrase.has("d") and phrase.has(RETRACTION)
    return found


def _give_answers(found: Statement, lead: Phrase, point: Phrase, question: Question) -> None:
    head = _head(point, question) if point.names_an_answer else set()
    named = head or (_prose(point, question) if point.names_an_answer else set())
    if not named:
        if hinted := question.hinted(point, found.sentence.text):
            found.answers, found.rank = hinted, Rank.VERDICT if found.is_marked else Rank.HINT
    elif not _is_refusal(lead, point, head):
        found.answers = named | found.alternatives | ({OTHER} if point.has(VAGUE) else set())
        found.is_headed = bool(head) and point.has(OPENS_WITH_AN_ANSWER) and lead.is_filler
        found.rank = Rank.VERDICT if _is_verdict(found, point, question) else _rank(found, point, question)


def _point(phrase: Phrase) -> tuple[int, bool]:
    """Where a sentence comes to its point, and whether that is marked as the answer."""
    if not phrase.has("[=ycrx>]"):
        return 0, False
    start = max((turn.end() - 1 for turn in TURN.finditer(phrase.shape)), default=0)
    for mark in re.finditer(MARK, phrase.shape[start:]):
        before = phrase[start : start + mark.start()]
        if not before.has("n[fv]*$|i[^b>]*$"):  # neither denied nor supposed
            is_second = before.has("[NL],?o[fvm]*$")  # "A, or the answer is B"
            return start if is_second else start + mark.start(), True
    if so := LAST_SO.search(phrase.shape, start):
        before = phrase[start : so.start()]
        return start if before.names_an_answer and before.is_bare else so.start(), False  # "A so B" is a list
    return start, False


def _head(point: Phrase, question: Question) -> set[str]:
    """The answers of a point that opens with one, as in "B, since the plant lives", without its reasons."""
    if point.is_bare:
        return question.answers(point)
    clauses = (point.without(ASIDE) if "(" in point.shape else point).clauses
    clauses = clauses[next((i for i, each in enumerate(clauses) if each.names_an_answer), len(clauses)) :]
    if is_word_list(Phrase.joined(clauses)):
        return {OTHER}
    head = list(takewhile(lambda clause: clause.is_bare, clauses))
    if head and (reasons := clauses[len(head) :]):
        rest = Phrase.joined(reasons)
        contradicts = rest.is_direct and len(question.answers(rest)) == 1  # "B. He killed a plant."
        head += reasons if contradicts else [clause for clause in reasons if clause.has(MARK)]
    return question.answers(Phrase.joined(head))


def _prose(point: Phrase, question: Question) -> set[str]:
    """Letters come before names, and main clauses before times and reasons."""
    before_reasons = point.find("^[^NL]*[^:(]*")[0]
    main = Phrase.joined(clause for clause in before_reasons.clauses if not clause.has(f"^[{BREAKS}]*t"))
    if point.has("L"):
        lettered = r"N*f?L(?:[:(]?N+(?![wkqvf]))?"  # with the option's text, if that stands beside it
        return question.answers(Phrase.joined(main.find(lettered) or point.find(lettered)))
    return question.answers(question.on_topic(main)) or question.answers(main) or question.answers(point)


def _alternatives(stated: Phrase, question: Question) -> set[str]:
    """What a point offers with "or", "maybe" and the like."""
    if not stated.has("[om]"):
        return set()
    shape = re.sub("(?<=[om])[,:]", "f", stated.shape.replace("?", ","))  # "Alternatively, C", "Or C?"
    clauses = asserted(Phrase(stated.tokens, shape), question).clauses
    offers = [each for each in clauses if each.has(f"m|^[{BREAKS}]*o") and (each.has("L") or each.is_direct)]
    return question.answers(Phrase.joined(offers))


def _is_refusal(lead: Phrase, point: Phrase, head: set[str]) -> bool:
    """A refusal outweighs a name, but not a letter, a marked answer or an outright guess that follows it."""
    if point.has("L") or (point.has("=") and not head & {"no", "0"}):  # "Answer: No, I can't see it"
        return False
    return point.has("N.*r") or (not head and (lead.has("r") or point.has("r")))


def _is_blank(lead: Phrase, point: Phrase) -> bool:
    """Whether what is marked is a non-answer, unlike the rest of "the answer is based on the frames"."""
    is_label = point.tokens[0].endswith(":") or point.has("^=[wkq]{1,2},?$")
    return point.has("r") or (is_label and lead.is_filler)


def _is_verdict(found: Statement, point: Phrase, question: Question) -> bool:
    """A mark, a correction, or a conclusion that is only an answer."""
    if point.has("^[cx]"):
        return (
            point[1:].is_direct or point.has(f"L|{IDENTIFIES}") or question.is_about(point) or found.is_marked
        )
    return found.is_marked or (point.has("^>") and point.is_bare and (found.is_headed or point.has("L")))


def _rank(found: Statement, point: Phrase, question: Question) -> Rank:
    on_topic = question.is_about(point)
    if found.sentence.is_item:
        return Rank.ITEM_ON_TOPIC if on_topic else Rank.ITEM
    concludes = point.has(">") or "total" in point.tokens
    if concludes and (point.is_direct or on_topic or found.is_headed or question.ask == "order"):
        return Rank.CONCLUSION
    if point.has("m"):
        return Rank.MENTION
    if found.is_headed and (point.is_bare or found.sentence.is_first) and not _narrates(point):
        return Rank.BARE
    bold = (question.answers(question.read(text)) for text in BOLD.findall(found.sentence.text))
    if point.has("L") or found.answers in bold:
        return Rank.STRESSED
    if found.answers.issubset(question.tokens):  # it may only repeat the question's name
        return Rank.ON_TOPIC if on_topic else Rank.ITEM
    if point.is_direct or point.has(IDENTIFIES):
        return Rank.DIRECT
    return Rank.ON_TOPIC if on_topic else Rank.MENTION


def _narrates(point: Phrase) -> bool:
    """Whether it may only set the scene, as "Mario is small" and "A plant is visible" do."""
    return point.has("^f*N+v") or not HERO.isdisjoint(point.find("^[^NL]*(?:N[^,:(]*)?")[0].tokens)


def is_word_list(phrase: Phrase) -> bool:
    """Answers to several kinds of question, given in the hope that one is asked for."""
    if len(phrase.shape) < 4 or phrase.has("[fvwtn]"):
        return False
    kinds = {next((ask for ask in ANSWERS if t in ANSWERS[ask]), t.isdecimal()) for t in phrase.tokens}
    return len(kinds - {False}) >= (3 if phrase.shape.count(",") > 1 else 4)
