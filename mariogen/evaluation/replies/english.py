"""The words that the reader knows, apart from a lexicon's.

`SYNONYMS` and `CUES` list phrases between commas. "/" parts the choices for one word, an empty choice leaves
that word out, and "_" joins words into one choice. A comma is spelt "comma". Articles are never read.
"""

import re

WINGED = {"goomba": "para_goomba", "spiky": "para_spiky"}
WINGED |= {f"{colour}_koopa": f"{colour}_para_koopa" for colour in ("green", "red")}
ENEMIES = {"plant", "bullet", *WINGED, *WINGED.values()}
ITEMS = {"coin", "mushroom", "fire_flower"}
BLOCKS = {"brick", "coin_block", "mushroom_block", "fire_flower_block"}
PLACES = {"ground", "hill", "stairs", "pipe", "cannon", "block", "air"}
FORMS = {"small", "super", "fire"}
ACTIONS = {"kill", "stomp", "jump", "hit", "break", "shoot", "throw", "kick", "hold", "eat"}
# A cause is a deed, and what tells it from others of its sort.
DEEDS = {"jump": [PLACES], "shoot": [PLACES], "hit": [BLOCKS, PLACES], "kill": [ENEMIES, PLACES]}
DEEDS |= {deed: [ENEMIES] for deed in ("kick", "throw", "hold", "appear")}
# Each ask, and the names that its answer is made of.
ANSWERS: dict[str, set[str]] = {
    "target": ENEMIES | ITEMS | BLOCKS | {"shell", "fireball", "pit"},
    "means": {"stomp", "fireball", "shell"},
    "place": PLACES,
    "form": FORMS,
    "stage": {"field", "cave", "castle"},
    "third": {"beginning", "middle", "end"},
    "action": ACTIONS,
    "exists": {"yes", "no"},
    "change": FORMS,
    **dict.fromkeys(("cause", "origin"), ENEMIES | BLOCKS | PLACES | {*DEEDS, "stomp", "shell", "fireball"}),
    **{ask: set() for ask in ("count", "order")},  # any number
}
KINDS = {name: ask for ask in reversed(ANSWERS) for name in ANSWERS[ask]}  # the first ask that each answers
THINGS = ANSWERS["target"] | PLACES | {"enemy", "item", "power_up"}
NOUNS = {word for token in THINGS for word in token.split("_")}
HERO = {"he", "mario", "player"}

WINGS, WITH_WINGS = "para/winged/flying", ("with wings", "with white wings", "( winged )", "( with wings )")
_KOOPA = "koopa/koopas/turtle/turtles troopa/troopas/"
_PARAKOOPA = "parakoopa/paratroopa/koopa_paratroopa/para_koopa/winged_koopa/flying_koopa/winged_turtle"
_UNITS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = _UNITS.split() + [f"{ten} {unit}" for ten in _TENS.split() for unit in ["", *_UNITS.split()[1:10]]]
SYNONYMS = {
    **{str(number): name for number, name in enumerate(_NUMBERS)},
    **{"0": "zero, none, not once", "1": "one, once, single", "2": "two, twice", "3": "three, thrice"},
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
    "ground": "floor",
    "small": "little/tiny mario/form",
    "super": "big",
    "fire": "big/ fiery, big fire, fire flower form/mario",
    "cave": "cavern, underground",
    "field": "overworld",
    "beginning": "start, first/1st/opening/initial third/part",
    "middle": "halfway, midway, second/2nd/central third/part",
    "end": "last/final/3rd/third/closing third/part",
    "stomp": "stomps/stomped/stomping/squashed/flattened, jump/jumps/jumped/jumping/lands/landed/landing on",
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
        show/shows/showed up, ran/walked into, collided with""",
    "yes": "yeah/yep/true",
    "no": "nope/false, not true",
}
# Words that are a name only under one ask.
ALIASES = {
    "action": {"stomp": "kill"},
    "means": {"shoot": "fireball"},
    "place": {"brick": "block"},
    "third": {"early": "beginning", "mid": "middle", "late": "end"},
}

SPELLINGS = {"a": "", "an": "", "the": "", "n/a": "unknown", "never": "did never", "won't": "will not"}
SPELLINGS |= {"can't": "can not", "cannot": "can not"} | dict.fromkeys(("->", "-->", "=>", "⇒", "➡"), "→")
ENDINGS = {"t": "not", "d": "would", "ll": "will", "m": "am", "re": "are", "ve": "have"}
# What only the next word can tell, under a piece of text that is quicker to look for than the pattern.
RESPELT = {
    "o ": (re.compile(r"o(?<=\b[Nn]o)(?= (?i:he|i|it|there|mario)\b)"), "o,"),  # "No he didn't"
    "nce ": (re.compile(r"(?i)\bonce(?= (?:an?|the|he|it|i|you|mario)\b)"), "after"),  # "once he lands"
    " one": (re.compile(r"(?i)\bthe (\w+ |)one\b"), r"\1it"),  # "the last one" is no 1
    "0": (re.compile(r"(?<=\d)\.0(?![\w.])|(?<![\w.:,])0(?=[1-9]\b)"), ""),  # as a spreadsheet writes 3.0
}
# Numbers that measure the clip ("2.5 s"), and those that are a place in it ("frame 3") or a bound ("over 3").
_SPELT = f"(?:{'|'.join(_UNITS.split())})"
_RUN = r"(?<![\w.])\d[\d.:]{0,8}(?:(?:,? (?:and|to) |, ?| ?[-–] ?)\d[\d.:]{0,8}){0,20}"  # "1, 2.5 and 4"
_UNIT = r"[ -]?(?:s|secs?|seconds?|ms|fps|frames?|pictures|images|hundred|thousand|moment)\b"
MEASURES = re.compile(rf"(?i)(?:{_RUN}|\b{_SPELT}){_UNIT}|\b\d\d?:\d\d\b|(?<!\d)\d{{1,3}} ?%")
_PLACE, _BOUND = "frames?|images?|at|t ?=|out of|of the", "least|most|over|under|up to"
NO_COUNTS = re.compile(rf"(?i)\b(?:{_PLACE}) ?{_RUN}|\b(?:{_BOUND}) (?:\d+|{_SPELT})")

_ANSWER = "answer/ans/option/choice/letter/guess/verdict/selection/prediction"
_IS = "is/would_be/should_be/must_be/will_be/has_to_be/seems_to_be/appears_to_be/remains"
_CANNOT = "can_not/could_not/will_not/unable_to/not_able_to/impossible_to/not_possible_to/no_way_to/hard_to"
_TELL = "tell/determine/determined/answer/answered/say/know/identify/count/decide/choose/guess/confirm/verify"
_SEE = "see/view/watch/access/process/analyze/analyse/open/receive"
_FOOTAGE = "video/videos/clip/image/images/frames/pictures/footage"
# Each role, and the phrases that have it.
CUES = {
    # The answer follows.
    "mark": f"""{_ANSWER} here/to_question/to_this_question/to_your_question/ {_IS}/:/=/→/-/—/–, final :,
        i/we/will/would choose/pick/select/go_with/answer/guess, go/going with, settle/settled on,
        答 案 是/为/:/选/应_该_是, 故/应/所_以/我 选, 正_解/答_え は/:, 정 답 은/:,
        respuesta/resposta/réponse/risposta/antwort/ответ correcta/correta/correcte/ :/es/é/est/è/ist""",
    # These two judge the answer before them.
    "right": "is/seems/looks correct/right/best/answer/my_answer/final_answer, fits/matches best/, ✓/✔/✅",
    "wrong": """wrong/incorrect/impossible/unlikely/implausible/invalid/mistake/mistaken/distractor/trap,
        eliminated/excluded/rejected/discarded/contradicted/inconsistent/unsupported/fails/absent/untrue,
        ruled/is out, scratch/ignore/disregard that, take that/it back, off table, ✗/✘/❌,
        错 误, 不 对/正_确, で は な/あ""",
    # What follows is denied.
    "denial": f"""not/non/never/neither/nor/without/except/than/nothing/hardly/unlike, instead/none of, 不 是,
        anything/everything/all but, can not see any, rule/rules/ruling out, avoid/avoids/avoided,
        eliminate/eliminates/eliminating/exclude/excludes/excluding/reject/doubt/disagree/discard/dismiss,
        false/not_true/unlikely/wrong/incorrect that/to_say/to_be, wrong/incorrect {_ANSWER} is/:""",
    # What follows is only supposed.
    "if": "if/whether/suppose/supposing, is it true, i/initially/first thought, tempting to",
    "refusal": f"""{_CANNOT}/difficult_to be/ reliably/accurately/confidently/really/ {_TELL}/help/assist,
        {_CANNOT}/not/no/not_have/not_have_access_to {_SEE}/ any/this/your/ {_FOOTAGE},
        not know/applicable/clear, not/can_not see/show/sure how/which/whether/if/what/where/when,
        {_FOOTAGE} was/is/were/are/did/has not provided/attached/load/available/uploaded, 无 法,
        no idea/clue/answer/comment/information, not_enough/insufficient information/evidence/context,
        unknown/unclear/undetermined/indeterminate/unanswerable/refuse/decline, please upload/provide/share,
        none/all/any of above/these/options/choices, none apply/applies/fit/fits/match/matches,
        {_CANNOT} {_SEE}/provide, too short/small/fast/blurry to, answer is uncertain/ambiguous""",
    # What follows may be the answer too.
    "maybe": f"""maybe/perhaps/possibly/possible/plausible/alternatively/alternative/otherwise/either/equally,
        unless/alt, runner up, if not, could/might/may also/just_as_well/ be/have_been, can also be,
        also correct/right/valid/fits/works, second/backup/alternative/another {_ANSWER} is/:/would_be/""",
    "or": "or, /, versus/vs, and / or, 或, as likely/plausible as",
    "and": "and, &, as well as, 和",
    # What follows replaces what was said.
    "correction": """wait/actually/correction/oops/edit/update/revised, no comma/ wait, just kidding,
        i mean/meant, on reflection/second_thought/second_thoughts, on/upon closer look/inspection,
        looking again, change/changing my answer/mind to/, or rather""",
    "so": """so/therefore/thus/hence/consequently/overall/conclusion/→/=, in conclusion/summary/short,
        that/which/this leaves/means/makes/gives, leaving/making, but only, for total of,
        total/result/order is/:, 所 以, 因 此""",
    "because": ":/—/–/-/because/since/given/explanation/reason/reasoning/which/where/whereas/due_to/based_on",
    "when": "after/before/when/while/as/following/until, prior to",
    "but": "but/though/although/however/yet",
    **{"comma": "comma/;/|", "open": "(", "close": ")", "query": "?"},
    "verb": """is/was/are/were/be/been/do/does/did/has/have/had/seems/seem/looks,
        can/could/would/will/should/must""",
    # These add nothing to an answer.
    "filler": f"""i/we/my/it/its/he/his/him/mario/player/this/that/there/here/s/am, what is shown, で す,
        to/of/in/on/at/by/with/from/off/for/onto/into/via/using/about/around/approximately/near, 입 니 다,
        then/also/too/just/only/exactly/both/all/any/now/again/still/instead/wingless/regular/normal,
        think/believe/say/see/seen/go/hope/helpful/hmm/well/ok/okay/sure/sorry/please/thanks,
        probably/likely/most/clearly/definitely/certainly/obviously/really/indeed/simply,
        {_ANSWER}/options/choices/final/correct/right/best/total/count/number/result/order/sequence,
        match/fit/corresponds/show/shows/shown/happen/happened/occur/visible/present/case,
        {_FOOTAGE}/picture/frame/time/times/form/stage/level/third/provided, appears/appear to be,
        not sure/certain, no/without doubt, true that, without breaking/dying/wings, non/not winged/flying,
        if i had/have to guess/choose/pick, as shown/seen, so far, of course""",
    # These are ordinary words, though they hold a cue or a name.
    "word": """this/that/your answer is, short phrase/answer, into air, above/over ground, so that, i see,
        this/that/each/which/no one, one of/might/could, at once, there is/are/was/were also/,
        leaving/which_leaves/that_leaves shell, might/may/could be tempting/confused/mistaken""",
}

# These may follow the letter A, and never the article.
_AFTER_A_LETTER = """is was has had does did can cannot could would will should must may might seemed fit and
    or nor but so then since because as if unless though although while after before when where which based
    given due according considering judging going assuming per from in on at by for with without of to over
    than rather instead alone never not it he i this that the a an here there yes no matched b c d e"""
AFTER_A_LETTER = set(_AFTER_A_LETTER.split())
