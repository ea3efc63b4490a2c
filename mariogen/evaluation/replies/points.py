"""Where a sentence comes to its point, and which of the answers that it names it gives there."""

from itertools import takewhile

from .answers import OTHER, answers, is_word_list
from .denials import OPTION, asserted
from .phrases import Phrase
from .question import Question

CLAUSE = "break* [^break]+"  # "It is B" and ", since the plant lives"
BARE = "^ [^content negative when]* $"  # nothing but answers: "I think it's B"
DIRECT = "^ [^word denied denial refusal if query]* $"  # those and the question's words: "He killed a goomba"

IS_RIGHT = f"{OPTION} (because [name filler and]+)? [because comma open]? [filler verb]* right"  # "B fits"
MARK = f"(mark | {IS_RIGHT} [filler verb]* (?= break | $))"  # "The answer is B"
CORRECTION = "(correction | ^ [filler verb comma]* wrong (?! answer))"  # "Actually, B", "No, B"
TURN = f"({CORRECTION} | refusal | but (?= [comma filler verb]* {MARK})) (?= .* answer)"  # "but B is right"
LAST_SO = "so (?= [^so]* answer [^answer]* $)"  # "He jumps twice and then once, so 3"

FIRST_ANSWER = "break* [^break]* answer"  # ", it is B" in "Looking closer, it is B"
ASIDE = "(?<= answer) open [^open close]* content [^open close]* close"  # "A (60%), B (40%)"
BEFORE_REASONS = "^ [^answer]* [^because open]*"  # "He killed a goomba", without "because the plant…"
TIME = "when [^break]*"  # "after he passed a plant"
NEXT_NAME = "[filler verb]* name+ ([filler close]* ([comma and or] | $) | content $)"  # "then a coin,"
PART = f"([^comma and but] | [comma and but]+ (?= {NEXT_NAME}))+"  # "He ran", "ate a mushroom and a coin"

OFFER = "maybe | ^ break* or"  # "C is possible too", "or C"
SET_OFF_OFFER = "[or maybe] [comma because]"  # "Alternatively, C"
THEN_REFUSES = "answer .* refusal"  # "I see a plant, but I can't tell"


def point_of(phrase: Phrase) -> Phrase:
    """What follows the last turn, from its mark or else from its last "so"."""
    if not phrase.has("[mark right correction refusal wrong so]"):
        return phrase
    rest = [phrase, *phrase.tails(TURN)][-1]
    return (rest.tails(MARK) or rest.tails(LAST_SO) or [rest])[0]


def outright(point: Phrase, question: Question) -> set[str]:
    """The first answers, if they stand in clauses of their own, as in "B, since the plant lives"."""
    if not point.has("answer"):
        return set()
    if point.has(BARE):
        return answers(point, question)
    rest = point.recast("[^and]", "filler", within=ASIDE).tails(FIRST_ANSWER)[0]
    clauses = list(takewhile(lambda clause: clause.has(BARE), rest.find(CLAUSE)))
    return {OTHER} if is_word_list(rest) else answers(Phrase.joined(clauses), question)


def in_prose(point: Phrase, question: Question) -> set[str]:
    """Letters come before names, the action that is asked about before others, and times and reasons last."""
    if not point.has("answer"):
        return set()
    main = point.find(BEFORE_REASONS)[0].recast("answer", "word", within=TIME)
    if point.has("letter"):
        return answers(Phrase.joined(main.find("letter") or point.find("letter")), question)
    if question.is_about(main):
        on_topic = Phrase.joined([part for part in main.find(PART) if question.is_about(part)])
        main = on_topic if on_topic.has("name") else main
    return answers(main, question) or answers(point, question) - question.tokens


def offered(point: Phrase, question: Question) -> set[str]:
    """The answers that are left open. The point must be as it was stated, since "Or C?" offers one too."""
    if not point.has("[or maybe]"):
        return set()
    point = point.recast("query", "comma").recast("break", "filler", within=SET_OFF_OFFER)
    offers = [clause for clause in asserted(point, question).find(CLAUSE) if clause.has(OFFER)]
    return answers(Phrase.joined([each for each in offers if each.has(f"letter | {DIRECT}")]), question)


def is_refused(point: Phrase, guess: set[str]) -> bool:
    """Beside a refusal only an outright guess counts: "Hard to say; 3", "B, though it's hard to tell"."""
    if not point.has("refusal"):
        return False
    if not point.has(THEN_REFUSES):
        return not (guess or point.has("letter"))
    is_marked = point.has("mark") and not guess & {"no", "0"}  # unlike "Answer: No, I can't see it"
    return not (guess and (point.has("letter") or is_marked))
