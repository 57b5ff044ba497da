"""How often each guard stops a study of sound simulated data. See docs/validation.md.

python -m benchmarks.guards [--studies N] [--seed N]
"""

import re
from collections import Counter
from typing import Any

import click
import numpy as np
import pandas as pd

import ddmlab
from ddmlab.data.guards import GUARDS
from ddmlab.fitting.datasets import prepare
from ddmlab.fitting.settings import FitSettings

LEVELS = {"strength": [0.3, 1, 2], "side": [-1, 1], "hand": ["left", "right"]}


def sound_trials(rng: np.random.Generator) -> pd.DataFrame:
    """From saccades to judgements of several seconds, coded by accuracy or by choice."""
    scale = np.exp(rng.uniform(np.log(0.15), np.log(10)))  # of time
    root, a = np.sqrt(scale), rng.uniform(0.8, 2.5)
    bound, shape = [
        ("fixed", {}),
        ("hyperbolic", {"kappa": rng.uniform(0.2, 1), "t_half": rng.uniform(0.2, 1) * scale}),
        ("linear", {"rate": rng.uniform(0.2, 1) / scale}),
    ][rng.integers(3)]
    values = {
        "a": {"value": a * root, "sd": 0.1 * a * root},
        "v": f"{rng.uniform(0.3, 2.5) / root} * strength" + rng.choice(["", " * side"]),
        "eta": rng.uniform(0, 1.2) / root,
        "ter": {"value": 0.35 * scale, "sd": 0.03 * scale},
        "st": rng.uniform(0, 0.2) * scale,
        "lapse": rng.choice([0, 0.02]),
    }
    model = ddmlab.Model(
        bound=bound, parameters=values | shape, lapse_range=[0.1 * scale, 3 * scale]
    )
    each, subjects = rng.choice([5, 10, 30, 100]), rng.choice([1, 3, 12])
    trials = ddmlab.simulate(
        model, LEVELS, trials=each, subjects=subjects, seed=rng.integers(2**31)
    )
    if rng.random() < 0.7:
        trials = trials.iloc[np.lexsort((rng.random(len(trials)), trials.subject))]
    number = trials.groupby("subject").cumcount()
    return trials.assign(trial=number, block=number // 20).reset_index(drop=True)


def sound_study(rng: np.random.Generator) -> tuple[pd.DataFrame, dict[str, Any], ddmlab.Model]:
    """The trials as a lab might save them, the keys that say so, and a model to fit."""
    trials = sound_trials(rng)
    keys: dict[str, Any] = {"subject": "subject" if trials.subject.nunique() > 1 else None}
    tick = rng.choice([1e-6, 0.001, 0.001, 1 / 60, 0.1])
    tick = tick if tick < trials.rt.median() / 4 else 0.001
    trials["rt"] = (np.ceil(trials.rt / tick) * tick).round(6)
    limit = round(trials.rt.quantile(rng.uniform(0.8, 1)), 2)
    if (window := rng.integers(3)) == 1:
        keys["rt_range"] = [0, limit]
    elif window == 2:
        keys["deadline"] = limit
        late = trials.rt >= limit
        # A timeout has no response, or counts as an error. Its time is blank, 0 or the deadline.
        trials.loc[late, ["response", "rt"]] = (
            rng.choice([np.nan, 0]),
            rng.choice([np.nan, 0, limit]),
        )
    if rng.random() < 0.3:
        trials["rt"], keys["rt_unit"] = (1000 * trials.rt).round(), "ms"
    if rng.random() < 0.3:
        keys["keep"] = rng.choice(["trial > 3", "strength > 0.5"])
    if rng.random() < 0.5:
        trials, keys["response"] = trials.rename(columns={"response": "correct"}), "correct"
    by_hand = {"ter": {"by": "hand"}} if rng.random() < 0.3 else {}
    by_side = {"zr": {"by": "side"}} if rng.random() < 0.3 else {}
    model = ddmlab.Model(parameters={"v": {"by": ["strength", "side"]}} | by_hand | by_side)
    return trials, keys, model


def guards_that_stop(trials: pd.DataFrame, keys: dict[str, Any], model: ddmlab.Model) -> list[str]:
    """Each is allowed in turn, so that it hides none of the later ones."""
    stops: list[str] = []
    while True:
        try:
            data = ddmlab.read_trials(trials, **keys, allow=stops)
            prepare({"model": model}, data, FitSettings())
        except ddmlab.UserError as error:
            if guard := re.search(r"`allow: \[(\w+)\]`", str(error)):
                stops.append(guard[1])
                continue
        return stops


@click.command()
@click.option("--studies", default=4000)
@click.option("--seed", default=1)
def main(studies: int, seed: int) -> None:
    stops = Counter[str]()
    for number in range(studies):
        stops.update(guards_that_stop(*sound_study(np.random.default_rng([seed, number]))))
    for name in GUARDS:
        click.echo(f"{name:24}{stops[name]:5} of {studies:,}  {stops[name] / studies:.2%}")


if __name__ == "__main__":
    main()
