"""Studies of published data sets, which are timed where the files lie in ../shared/data."""

from pathlib import Path

from benchmarks.timing import Work
from benchmarks.wide.experiments import Keys, rivals, run_file

FOLDER = Path(__file__).resolve().parents[3] / "shared" / "data"

# For each file: how it is read, and the parameters that differ between its conditions.
STUDIES: dict[str, tuple[Keys, Keys]] = {
    "roitman_rts.csv": ({"subject": "monkey", "response": "correct"}, {"v": {"by": "coh"}}),
    "evans2020_exp1.csv": (
        {"subject": "subject", "rt": "RT (s)", "response": "Correct (1) / Incorrect (0)"},
        {"v": {"by": "Coherence (%)"}},
    ),
    "schumacher_lexdec.csv": ({"subject": "id", "response": "acc"}, {"v": {"by": "stim_type"}}),
    "rr98.csv": (
        {"subject": "id", "upper": "light"},
        {"v": {"by": "strength"}, "a": {"by": "instruction"}, "zr": "free"},
    ),
    "speed_acc.csv": (
        {"subject": "id", "upper": "word", "keep": "not censor"},
        {"v": {"by": "frequency"}, "a": {"by": "condition"}, "zr": "free"},
    ),
    "med_dec.csv": (
        {"subject": ["group", "id"], "upper": "blast"},
        {"v": {"by": ["classification", "difficulty"]}, "zr": "free"},
    ),
    "ulrich2015_flanker.csv": (
        {"subject": "ID", "rt": "RT", "response": "Error", "upper": 0},
        {"v": {"by": "Cond"}},
    ),
}


def study(file: str, objective: str, report: bool = False) -> Work:
    """Fit fixed and collapsing bounds to every subject, and compare them by BIC."""
    data, parameters = STUDIES[file]
    free = ["eta", "sz", "st", *["lapse"] * (objective == "likelihood")]
    sections = {
        "data": {"file": str(FOLDER / file), **data},
        "models": rivals({"parameters": {**parameters, **dict.fromkeys(free, "free")}}),
        "fit": {"objective": objective},
        "compare": {"selectors": ["bic"]},
    }
    return run_file(sections, report)
