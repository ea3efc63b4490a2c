"""The words that the reader knows, apart from a lexicon's.

A table lists phrases between commas. "/" parts the choices for one word, an empty choice leaves that word
out, and "_" joins words into one choice. A comma is spelt "comma". Articles are never read.
"""

import re


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


WINGED = {"goomba": "para_goomba", "spiky": "para_spiky"}
WINGED |= {f"{colour}_koopa": f"{colour}_para_koopa" for colour in ("green", "red")}
ENEMIES = _set("plant bullet").union(WINGED, WINGED.values())
ITEMS = _set("coin mushroom fire_flower")
BLOCKS = _set("brick coin_block mushroom_block fire_flower_block")
PLACES = _set("ground hill stairs pipe cannon block air")
FORMS = _set("small super fire")
ACTIONS = _set("kill stomp jump hit break shoot throw kick hold eat")
ANSWERS = {
    "target": ENEMIES | ITEMS | BLOCKS | _set("shell fireball pit"),
    "means": _set("stomp fireball shell"),
    "place": PLACES,
    "form": FORMS,
    "stage": _set("field cave castle"),
    "third": _set("beginning middle end"),
    "action": ACTIONS,
    "exists": _set("yes no"),
}
NAMES = frozenset().union(*ANSWERS.values())

WINGS = "para/winged/flying"
_KOOPA = "koopa/koopas/turtle/turtles troopa/troopas/"
_PARAKOOPA = f"parakoopa/paratroopa/koopa_paratroopa/{WINGS.replace('/', '_koopa/')}_koopa/winged_turtle"
SYNONYMS = {
    **{
        f"{colour}{wings}_koopa": f"{colour} shelled/shell/ {noun}, {noun} (_{colour}_)/with_{colour}_shell"
        for colour in ("green", "red")
        for wings, noun in (("", _KOOPA), ("_para", _PARAKOOPA))
    },
    "spiky": "spikies, spiny, spinies, spikey",
    "bullet": "bullet bill/bills",
    "plant": "piranha plant/plants/",
    "mushroom": "super/red mushroom/mushrooms",
    "brick": "brick block/blocks",
    "fireball": "fire ball/balls",
    "enemy": "enemies",
    "stairs": "stair, staircase, stairway, stone/on steps/step",
    "air": "midair, mid air, airborne",
    "hill": "hilltop",
    "ground": "floor",
    "small": "little/tiny mario/form",
    "super": "big",
    "fire": "big/ fiery, big fire, fire flower form/mario",
    "cave": "cavern",
    "beginning": "start, first/1st/opening/initial third/part",
    "middle": "halfway, midway, second/2nd/central third/part",
    "end": "last/final/3rd/third/closing third/part",
    "stomp": """stomps/stomped/stomping/squashed/squashes/squashing/flattened/flattens/flattening,
        jump/jumps/jumped/jumping/lands/landed/landing on""",
    "kill": "kills/killed/killing/defeat/defeats/defeated/defeating",
    "jump": "jumps/jumped/jumping/leaps/leapt/leaped, take/takes/took off",
    "hit": "hits/hitting/bump/bumps/bumped/bumping/struck",
    "break": "breaks/broke/broken/breaking/smash/smashes/smashed/smashing",
    "shoot": "shoots/shot/shots/shooting/fires/fired/firing, throws/threw/throwing fireball/fireballs",
    "throw": "throws/threw/thrown/throwing/toss/tosses/tossed/tossing",
    "kick": "kicks/kicked/kicking",
    "hold": """holds/held/holding/carry/carries/carried/carrying/grab/grabs/grabbed/grabbing,
        pick/picks/picked/picking it/shell/ up""",
    "eat": """eats/ate/eaten/eating/collect/collects/collected/collecting,
        grabs/grabbed/picks_up/picked_up/got coin/mushroom/power_up/fire_flower""",
    "appear": """appears/appeared/appearing, come/comes/came/coming along/into_view/into_sight,
        show/shows/showed up""",
    "yes": "yeah/yep/true/affirmative",
    "no": "nope/false/negative, not true",
    "0": "none, nil, not once",
    "1": "once, single",
    "2": "twice",
    "3": "thrice",
}
# Words that point to an answer, where no name gives one.
HINTS = {
    "means": {"fireball": "shoot fire burned", "stomp": "jump"},
    "form": {"super": "large", "small": "little tiny"},
    "third": {"beginning": "early first", "middle": "second mid", "end": "late last"},
    "stage": {"cave": "underground", "field": "overworld"},
    "place": {"air": "flying falling", "stairs": "steps", "block": "brick"},
    "action": {"shoot": "fireball"},
}
HERO = _set("he mario player")

UNITS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen"""
TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SPELT = f"(?:{'|'.join(UNITS.split())})"
_RUN = r"(?<![\w.])\d[\d.:]{0,8}(?:(?:,? (?:and|to) |, ?| ?[-–] ?)\d[\d.:]{0,8}){0,20}"  # "1, 2.5 and 4"
_UNIT = r"[ -]?(?:s|secs?|seconds?|ms|fps|frames?|pictures|images|hundred|thousand|dozen|moment)\b"
# Numbers that measure the clip, and those that are a place in it or a bound.
MEASURES = re.compile(rf"(?i)(?:{_RUN}|\b{_SPELT}){_UNIT}|\b\d\d?:\d\d\b|(?<!\d)\d{{1,3}} ?%")
NO_COUNTS = re.compile(
    rf"(?i)\b(?:frames?|images?|at|t ?=|out of|of the) ?{_RUN}"
    rf"|\b(?:least|most|over|under|up to|minus) (?:\d+|{_SPELT})"
)

_ANSWER = "answer/ans/option/choice/letter/guess/verdict/selection/prediction"
_IS = "is/would_be/should_be/must_be/will_be/has_to_be/seems_to_be/appears_to_be/remains"
_CANNOT = "can_not/could_not/will_not/unable_to/not_able_to/impossible_to/not_possible_to/no_way_to/hard_to"
_TELL = "tell/determine/determined/answer/answered/say/know/identify/count/decide/choose/guess/confirm/verify"
_SEE = "see/view/watch/access/process/analyze/analyse/open/receive"
_FOOTAGE = "video/videos/clip/image/images/frames/pictures/footage"
# What a phrase does in a sentence, by the symbol that stands for it in the sentence's shape.
CUES = {
    # The answer follows.
    "=": f"""{_ANSWER} here/to_question/to_this_question/to_your_question/ {_IS}/:/=/→/-/—/–, final :,
        i/we/will/would choose/pick/select/go_with/answer/guess, go/going with, settle/settled on,
        答 案 是/为/:/选/应_该_是, 故/应/所_以/我 选, 正_解/答_え は/:, 정 답 은/:,
        respuesta/resposta/réponse/risposta/antwort/ответ correcta/correta/correcte/ :/es/é/est/è/ist""",
    # The answer before it is right.
    "y": "is/seems/looks correct/right/best/answer/my_answer/final_answer, fits/matches best/, ✓/✔/✅",
    # The answer before it is wrong.
    "x": """wrong/incorrect/impossible/unlikely/implausible/invalid/mistake/mistaken/distractor/trap/absent,
        eliminated/excluded/rejected/discarded/contradicted/inconsistent/unsupported/fails, ruled/is out,
        scratch/ignore/disregard that, take that/it back, untrue, off table,
        ✗/✘/❌, 错 误, 不 对/正_确, で は な/あ""",
    # What follows is denied.
    "n": f"""not/non/never/neither/nor/without/except/than/nothing/hardly/unlike, instead/none of, 不 是,
        anything/everything/all but, can not see any, rule/rules/ruling out, avoid/avoids/avoided,
        eliminate/eliminates/eliminating/exclude/excludes/excluding/reject/doubt/disagree/discard/dismiss,
        false/not_true/unlikely/wrong/incorrect that/to_say/to_be, wrong/incorrect {_ANSWER} is/:""",
    # What follows is only supposed.
    "i": "if/whether/suppose/supposing, is it true, i/initially/first thought, tempting to",
    # The model declines to answer.
    "r": f"""{_CANNOT}/difficult_to be/ reliably/accurately/confidently/really/ {_TELL}/help/assist/provide,
        {_CANNOT} {_SEE}, {_CANNOT}/not/no/not_have/not_have_access_to {_SEE}/ any/this/your/ {_FOOTAGE},
        not know/applicable/clear, not/can_not see/show/sure how/which/whether/if/what/where/when,
        {_FOOTAGE} was/is/were/are/did/has not provided/attached/load/available/uploaded, 无 法,
        no idea/clue/answer/comment/information, not_enough/insufficient information/evidence/context,
        unknown/unclear/undetermined/indeterminate/unanswerable/refuse/decline, please upload/provide/share,
        none/all/any of above/these/options/choices, none apply/applies/fit/fits/match/matches,
        too short/small/fast/blurry to""",
    # What follows may be the answer too.
    "m": f"""maybe/perhaps/possibly/possible/plausible/alternatively/alternative/otherwise/either/equally,
        unless/alt, runner up, if not, could/might/may also/just_as_well/ be/have_been, can also be,
        also correct/right/valid/fits/works, second/backup/alternative/another {_ANSWER} is/:/would_be/""",
    "o": "or, /, versus/vs, and / or, 或",
    "&": "and, &, as well as, 和",
    # What follows replaces what was said.
    "c": """wait/actually/correction/oops/edit/update/revised, no comma/ wait, just kidding, or rather,
        i mean/meant, on reflection/second_thought/second_thoughts, on/upon closer look/inspection,
        looking again, change/changing my answer/mind to/, make that""",
    # A conclusion follows.
    ">": """so/therefore/thus/hence/consequently/overall/conclusion/→/=, in conclusion/summary/short,
        that/which/this leaves/means/makes/gives, leaving/making, but only, for total of,
        total/result/order is/:, 所 以, 因 此""",
    # A reason or an aside follows.
    ":": ":/—/–/-/because/since/given/explanation/reason/reasoning/which/where/whereas, due to, based on",
    # A time follows.
    "t": "after/before/when/while/as/following/until, prior to",
    "b": "but/though/although/however/yet",
    ",": "comma/;/|",
    "(": "(",
    ")": ")",
    "?": "?",
    "v": "is/was/are/were/be/been/do/does/did/can/could/would/will/should/must/has/have/had/seems/seem/looks",
    # These add nothing to an answer.
    "f": f"""i/we/my/it/its/he/his/him/mario/player/this/that/there/here/s/am, what is shown, で す, 입 니 다,
        to/of/in/on/at/by/with/from/off/for/onto/into/via/using/about/around/approximately/near,
        then/also/too/just/only/exactly/both/all/any/now/again/still/instead/wingless/regular/normal,
        think/believe/say/see/seen/go/hope/helpful/hmm/well/ok/okay/sure/sorry/please/thanks,
        probably/likely/most/clearly/definitely/certainly/obviously/really/indeed/simply,
        {_ANSWER}/options/choices/final/correct/right/best/total/count/number/result/order/sequence,
        match/fit/corresponds/show/shows/shown/happen/happened/occur/visible/present/case,
        {_FOOTAGE}/picture/frame/time/times/form/stage/level/third/provided, appears/appear to be,
        not sure/certain, no/without doubt, true that, without breaking/dying/wings, non/not winged/flying,
        if i had/have to guess/choose/pick, as shown/seen, so far, of course""",
    # These are ordinary words, though they hold a cue or a name.
    "w": """this/that/your answer is, short phrase/answer, into air, above/over ground, big comma/and/ white,
        this/that/each/which/no one, one of/might/could, at once, so that, i see,
        there is/are/was/were also/, leaving/which_leaves/that_leaves shell,
        might/may/could be tempting/confused/mistaken""",
}

# These may follow the letter A, and never the article.
AFTER_A_LETTER = _set(
    """is was has had does did can cannot could would will should must may might seemed fit matched and or nor
    but so then since because as if unless though although while after before when where which based given due
    according considering judging going assuming per from in on at by for with without of to over than rather
    instead alone never not it he i this that the a an here there yes no b c d e"""
)
