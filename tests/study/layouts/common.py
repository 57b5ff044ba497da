"""The trials, and what the layouts share."""

import numpy as np
import pandas as pd

import ddmlab

LAYOUTS = {}
DRIFT = {"by": "level", "value": {"easy": 2.4, "hard": 1.0}}


def simulated(seed, people=3, trials=100, **values):
    """Shuffled trials with a `subject`, `level`, `target`, `choice`, `correct`, `rt` and `ms`."""
    rng = np.random.default_rng(seed)
    parameters = {"a": {"value": 1.4, "sd": 0.2}, "v": DRIFT, "ter": {"value": 0.32, "sd": 0.04}}
    model = ddmlab.Model(parameters=parameters | values)
    design = {"level": ["easy", "hard"], "target": ["left", "right"]}
    data = ddmlab.simulate(model, design, trials=trials // 2, subjects=people, seed=seed)
    data = data.sample(frac=1, random_state=seed).sort_values("subject", kind="stable")
    data = data.rename(columns={"response": "correct"}).reset_index(drop=True)
    other = data.target.map({"left": "right", "right": "left"})
    return data.assign(
        subject=data.subject.astype(int),
        trial=data.groupby("subject").cumcount() + 1,
        choice=data.target.where(data.correct == 1, other),
        rt=data.rt.round(3),
        ms=(data.rt.round(3) * 1000).round().astype(int),
        jitter=rng.uniform(0.4, 0.9, len(data)).round(3),
    )


def layout(write):
    LAYOUTS[write.__name__] = write
    return write


def saved(table, path, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    pd.DataFrame(table).to_csv(path, **{"index": False} | options)
    return path


def with_practice(data, count=12):
    """Slow trials before each subject's own, marked by the column `practice`."""
    first = data.groupby("subject").tail(count)
    first = first.assign(practice=True, rt=first.rt + 0.5, ms=first.ms + 500, trial=0)
    both = pd.concat([first, data.assign(practice=False)])
    return both.sort_values("subject", kind="stable").reset_index(drop=True)


def keys(sides, left="f", right="j"):
    return sides.map({"left": left, "right": right})


def levels(data, easy, hard):
    return data.level.map({"easy": easy, "hard": hard})


def draws(data):
    """A generator of random numbers that differs with the trials."""
    return np.random.default_rng(int(data.ms.sum()))
