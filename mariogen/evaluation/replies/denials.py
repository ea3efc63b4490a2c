"""What a sentence doesn't assert, because it denies it, asks about it, supposes it or only refers to it."""

from .phrases import Phrase
from .question import Question

GLOSS = "open [filler answer and]+ close"  # "(plant)"
OPTION = f"filler? answer+ (filler filler? name+){{0,3}} ({GLOSS})?"  # "option A (plant)"
OPTIONS = f"{OPTION} ([and or] {OPTION}){{0,4}}"  # "A and C"

NO_SUCH = "no (?! filler letter) [name content filler]"  # "no goomba", but not "no, option B"
NO_INTERRUPTS = "correction comma? no .* letter"  # "Wait, no, it's B"
REFERENCE = "when [filler verb]* name verb* asked"  # "after a spiky appeared"
LIST = f"{OPTION} (comma {OPTION}){{1,4}} comma? [and or] (?= filler? answer)"  # "A, B and C"
EMPTY_MARK = "if [^but so]* | [denial refusal or] [filler verb maybe]* mark"  # "I doubt the answer is A"

NOT_THIS = f"[denial refusal] [^break]* ((?<= answer) {GLOSS})?"  # "It isn't A (plant)"
RULED_OUT = "wrong filler? answer [^break]*"  # "I ruled out A"
SUPPOSED = "if [^and break]*"  # "If it was A"
QUERIED = "(^ | (?<= because)) [^because]* query"  # "Was it A?"
IS_NOT = f"{OPTIONS} (verb+ filler? denial | denial filler* $ | [verb filler]* wrong)"  # "A and C don't fit"
MAKES_NO = "letter [word verb filler]{1,2} denial [word filler]* $"  # "A makes no sense"
_HEADING = "answer [answer filler and because open close]* [comma because open close but] [filler verb]*"
CALLED_WRONG = f"{_HEADING} wrong [filler verb]* (?= break | $)"  # "A. plant: incorrect"
CALLED_NOT = f"{_HEADING} denial [filler verb]* (?= break | $)"  # "A. plant: not seen"
DENIED = " | ".join([NOT_THIS, RULED_OUT, SUPPOSED, QUERIED, IS_NOT, MAKES_NO, CALLED_WRONG])


def settled(phrase: Phrase, question: Question) -> Phrase:
    """Before a noun, "no" is a denial. On its own it answers a yes or no question, or else means "wrong"."""
    if phrase.has("no"):
        phrase = phrase.recast("no", "denial", within=NO_SUCH).recast("no", "wrong", within=NO_INTERRUPTS)
        phrase = phrase.recast("no", "name" if question.ask == "exists" else "wrong")
    return phrase.recast(".", "asked", within=REFERENCE) if phrase.has("when") else phrase


def asserted(phrase: Phrase, question: Question) -> Phrase:
    """Each letter and name that isn't asserted takes the role "denied"."""
    if not phrase.has("[negative or and]"):
        return phrase
    phrase = phrase.recast("comma", "and", within=LIST).recast("mark", "filler", within=EMPTY_MARK)
    phrase = phrase.recast("answer", "denied", within=DENIED)
    agrees = {question.letters.get(token, token) for token in phrase.tokens_of("answer")} <= {"no", "0"}
    return phrase if agrees else phrase.recast("answer", "denied", within=CALLED_NOT)  # "No, he didn't"
