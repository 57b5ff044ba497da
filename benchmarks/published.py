"""Other people's data sets: where they lie, and how each is read."""

from pathlib import Path
from typing import Any

import ddmlab
from ddmlab.data import Trials

FOLDER = Path(__file__).resolve().parents[2] / "shared" / "data"

READING: dict[str, dict[str, Any]] = {
    "cavanagh2011.csv": {"subject": "subj_idx"},
    "evans2020_exp1.csv": {
        "subject": "subject",
        "rt": "RT (s)",
        "response": "Correct (1) / Incorrect (0)",
    },
    "forstmann2008.csv": {"subject": "subjects", "response": "R", "upper": "right"},
    "med_dec.csv": {"subject": ["group", "id"], "upper": "blast"},
    "roitman_rts.csv": {"subject": "monkey", "response": "correct"},
    "rr98.csv": {"subject": "id", "upper": "light"},
    "schumacher_lexdec.csv": {"subject": "id", "response": "acc"},
    "speed_acc.csv": {"subject": "id", "upper": "word", "keep": "not censor"},
    "ulrich2015_flanker.csv": {"subject": "ID", "rt": "RT", "response": "Error", "upper": 0},
}
EVANS_RT_RANGE = 0.25, 10


def read_published(path: Path, **keys: Any) -> Trials:
    return ddmlab.read_trials(path, **READING[path.name], **keys)
