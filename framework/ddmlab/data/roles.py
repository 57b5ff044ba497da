"""What a column's name suggests that it holds."""

import re

from ddmlab.language.labels import fold

RT = r"\b(rts?|latency|(response|reaction|resp) ?time)\b"
ACCURACY = r"\b(correct|corr|acc|accuracy)\b"
ERROR = r"\b(error|errors|err)\b"
CHOICE = r"\b(response|resp|choice|answer|keys?)\b"
ANSWER_KEY = r"\b(corr|correct) ?(ans|answer|resp|response|key)\b"
BOOKKEEPING = r"trial|block|session|index|loop|outlier|censor|choice|\brun\b"
OUTCOME = "|".join((RT, ACCURACY, ERROR, CHOICE))

SUBJECT_NAMES = (
    *("subject", "participant", "subject_id", "participant_id", "subject_nr", "subj_idx"),
    *("subj", "sub", "pid", "id", "monkey", "animal"),
)


def suggests(name: str, role: str) -> bool:
    """Whether the words of a name such as `respDots.rt` match one of the patterns above."""
    words = fold(re.sub(r"[\W_]|(?<=[a-z])(?=[A-Z])", " ", name))
    return re.search(role, words) is not None
