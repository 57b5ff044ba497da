"""What a name hints that a column holds, or that a label means. Values have the last word."""

import re
from functools import lru_cache

from ddmlab.language.labels import fold


def _any_of(words: str) -> str:
    """A pattern for any of these whole words, in which `_` is a space that may be left out."""
    return rf"\b({'|'.join(words.split()).replace('_', ' ?')})\b"


RT = _any_of(r"rts? rt_(ms|sec|s) latency (response|reaction|resp|decision|choice)_times?")
ACCURACY = _any_of("correct corr cor acc accuracy accurate correctness is_correct")
ERROR = _any_of("errors? err incorrect wrong")
CHOICE = _any_of(r"responses? resp \w*choice chosen? answer keys? key_press pressed button")
ANSWER_KEY = _any_of(
    "(cor|corr|correct|expected)_(ans|answer|resp|response|key|button|side|choice) cresp"
)
AFTERMATH = _any_of(
    "feedback outcome result confidence rating score points? attempt timed?_out miss(ed)? hit"
    r" too_(slow|late|fast) outliers? censor\w* exclu\w+"
)
SUMMARY = _any_of(r"avg average mean median sd total sum cum\w* log ln z prev\w* last count")
TIMING = _any_of("onset offset duration delay started stopped start end iti isi jitter timestamp")

_PERSON = r"sub(j(?!ectiv)\w*)?|participants?|worker|prolific|respondent|observer|person|ppt|ppn"
_NUMBERED = "( ?(id|idx|index|nr|no|num|number|code|name|private|public|pid))"
PERSON = rf"^({_PERSON}){_NUMBERED}*$|\b({_PERSON}){_NUMBERED}+$"
MAYBE_PERSON = rf"^(id|pid|sid|uid|pp|vp|user|patient|monkey|animal|rat){_NUMBERED}*$"
ANY_PERSON = PERSON, MAYBE_PERSON
GROUP = _any_of("group")

SEQUENCE = _any_of(
    r"(trial|block|session|run)s?(_(n|nr|no|num|number|id))? sess? blk index idx loop row cycle"
    " sample list rep repetition order day date time this count"
)
PRACTICE = _any_of(r"prac\w* train training warm_up demo tutorial")
MANIPULATION = _any_of(
    r"cond\w* trial_type \w*congru\w* comp compat\w* coh\w* difficulty strength contrast valid\w*"
    " instruction emphasis easy hard"
)
SIDE = _any_of("left right up down l r")
CAUTION = _any_of(r"speed\w* accura\w+")
ROW_KIND = _any_of("type task part code display screen zone procedure event phase sender")
SCREEN = _any_of(
    r"fix(ation|cross)? instr\w* feedback iti isi blank break pause rest welcome intro\w*"
    r" continue debrief end preload fullscreen survey consent ready timelimit"
)
NO_ANSWER = _any_of(r"timed?_out too_\w+ no_(resp\w*|answer|go) miss(ed|ing)? omission late")


@lru_cache(maxsize=4096, typed=True)
def suggests(name: object, *roles: str) -> bool:
    """Whether the words of a name such as `respDots.rt` match one of the patterns above."""
    return re.search("|".join(roles), words_of(name)) is not None


def names_outcome(name: str) -> bool:
    """Whether the column is named like a time, a choice or an accuracy."""
    return suggests(name, RT, ACCURACY, ERROR, CHOICE) and not suggests(name, ANSWER_KEY)


def words_of(name: object) -> str:
    breaks = r"[\W_]|(?<=[a-z])(?=[A-Z])|(?<=\D)(?=\d)|(?<=[A-Z])(?=[A-Z][a-z]{2})"
    return fold(re.sub(breaks, " ", str(name)))
