"""Studies of published data sets, which are timed where the files lie in ../shared/data."""

from benchmarks.published import FOLDER, READING
from benchmarks.timing import Work
from benchmarks.wide.experiments import Keys, rivals, run_file

# For each file, the parameters that differ between its conditions.
STUDIES: dict[str, Keys] = {
    "roitman_rts.csv": {"v": {"by": "coh"}},
    "evans2020_exp1.csv": {"v": {"by": "Coherence (%)"}},
    "schumacher_lexdec.csv": {"v": {"by": "stim_type"}},
    "rr98.csv": {"v": {"by": "strength"}, "a": {"by": "instruction"}, "zr": "free"},
    "speed_acc.csv": {"v": {"by": "frequency"}, "a": {"by": "condition"}, "zr": "free"},
    "med_dec.csv": {"v": {"by": ["classification", "difficulty"]}, "zr": "free"},
    "ulrich2015_flanker.csv": {"v": {"by": "Cond"}},
}


def study(file: str, objective: str) -> Work:
    """Fit fixed and collapsing bounds to every subject, and compare them by BIC."""
    free = ["eta", "sz", "st"]
    if objective == "likelihood":
        free.append("lapse")
    sections = {
        "data": {"file": str(FOLDER / file), **READING[file]},
        "models": rivals({"parameters": STUDIES[file] | dict.fromkeys(free, "free")}),
        "fit": {"objective": objective},
        "compare": {"selectors": ["bic"]},
    }
    return run_file(sections)
