"""Which letters and names a sentence asserts, and doesn't deny, ask about, suppose or only refer to."""

import re

from .answers import Question
from .phrases import BREAKS, Phrase

GLOSS = r"\(f?[NL][NLf&]{0,20}\)"
ONE = rf"f?[NL]{{1,8}}(?:ff?N{{1,3}}){{0,3}}(?:{GLOSS})?"  # "option A (plant)"
LIST = re.compile(rf"{ONE}(?:,{ONE}){{1,8}},?[&o](?=f?[NL])")  # whose commas end no clause
DENIED = re.compile(
    # "not a plant", "I ruled out A", "I don't think the answer is A"
    rf"(?:[nr]|x(?=f?[NL]))(?:[fv]*=)?[^{BREAKS}]*(?:(?<=[NL]){GLOSS})?"
    rf"|i(?:[fv]*=)?[^&{BREAKS}]*"  # "if it was A"
    rf"|{ONE}(?:[&o]{ONE}){{0,8}}(?:v+f?n|nf*$|[vf]*x)"  # "the plant was not killed", "A and C are wrong"
    r"|L[wvf]{1,2}n[wf]*$"  # "A makes no sense"
    r"|(?<![^:])[^:]*\?"  # "Was it A?"
)
# "A. plant: not seen"
DISMISSED = re.compile(rf"[NL][NLf&:()]{{0,20}}(?:x|[,:(b)][fv]*(?:x|(n)))[fv]*(?=[{BREAKS}]|$)")


def settled(phrase: Phrase, question: Question) -> Phrase:
    """With the roles that depend on a word's neighbours."""
    if not phrase.has("[0t]"):
        return phrase
    roles = list(phrase.shape)
    for no in re.finditer("0", phrase.shape):
        roles[no.start()] = _role_of_no(phrase[: no.start()], phrase[no.end() :], question)
    used: list[str] = []
    for time in re.finditer(rf"t[^{BREAKS}]*", phrase.shape):
        for i in range(*time.span()):
            if roles[i] == "N" and used.count(phrase.tokens[i]) < question.tokens[phrase.tokens[i]]:
                used.append(phrase.tokens[i])  # the "spiky" of "after a spiky appeared" is the question's
                roles[i] = "q"
    return Phrase(phrase.tokens, "".join(roles))


def _role_of_no(before: Phrase, after: Phrase, question: Question) -> str:
    """Before a noun it denies. On its own it answers a yes or no question, or else it dismisses."""
    if after.has("^(?!fL)[Nkqwf]") and after.tokens[0] not in ("he", "i", "it", "there", "mario", "yes"):
        return "n"
    interrupts = before.has("c,?$") and after.has("[NL0]")  # "wait, no, it's B"
    return "N" if question.ask == "exists" and not interrupts else "x"


def asserted(phrase: Phrase, question: Question) -> Phrase:
    """With a "d" for each answer that isn't asserted."""
    if not phrase.has("[nirx?o&]"):
        return phrase

    def deny(span: re.Match[str]) -> str:
        return re.sub("[NL]", "d", span[0])

    def dismiss(span: re.Match[str]) -> str:
        agrees = span[1] and question.answers(phrase[span.start() : span.end()]) <= {"no", "0"}
        return span[0] if agrees else deny(span)  # "No, he didn't" is no dismissal

    listed = LIST.sub(lambda items: items[0].replace(",", "&"), phrase.shape)
    return Phrase(phrase.tokens, DISMISSED.sub(dismiss, DENIED.sub(deny, listed)))
