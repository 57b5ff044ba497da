"""How often the default search misses the best optimum that random starts find.

python -m benchmarks.search [--fits N] [--seed N]
"""

import time
from collections.abc import Iterator

import attrs
import click
import numpy as np
import pandas as pd

import ddmlab
from ddmlab.fitting.datasets import prepare
from ddmlab.fitting.estimates import Fitter
from ddmlab.fitting.objectives import make_objective
from ddmlab.fitting.search.race import DESCEND, RACE, Search
from ddmlab.fitting.settings import FitSettings

STARTS = 24
MISS = 0.5
KINDS = "fixed", "hyperbolic", "weibull", "lapses", "onset"
TRIALS = 50, 150, 400  # in each condition. The fewest have one condition, and the others three


@attrs.frozen
class Case:
    kind: str
    objective: str
    truth: ddmlab.Model
    fitted: ddmlab.Model
    trials: pd.DataFrame


def random_case(seed: int) -> Case:
    """The kinds take turns. All else is drawn."""
    rng, kind = np.random.default_rng(seed), KINDS[seed % len(KINDS)]
    draw = rng.uniform
    objective, trials = str(rng.choice(["g2", "likelihood"])), int(rng.choice(TRIALS))
    a = draw(0.8, 2.8)
    truth = {"a": a, "v": f"{draw(0.1, 0.4)} * c", "ter": draw(0.25, 0.5), "lapse": 0}
    truth |= {"eta": draw(0, 1.5), "st": draw(0, 0.25)}
    free = {"v": {"by": "c"}, "eta": "free", "st": "free", "lapse": 0}
    if kind == "fixed" or (kind != "onset" and draw() < 0.3):
        truth["sz"], free["sz"] = draw(0, 0.6) * a, "free"
    if kind == "hyperbolic":
        truth |= {"kappa": draw(0, 0.9), "t_half": draw(0.1, 1.5)}
    if kind == "weibull":
        truth |= {"kappa": draw(0, 0.9), "t_scale": draw(0.1, 0.4) * a, "shape": draw(1, 8)}
    if kind == "lapses":
        truth["lapse"], free["lapse"] = draw(0.005, 0.08), "free"
    if kind == "onset":
        truth |= {"v": "k * c + where(t > onset, late, 0)", "k": draw(0.05, 0.3)}
        truth |= {"onset": draw(0.05, 0.2) * a, "late": draw(0.7, 2.5) * rng.choice([-1, 1])}
        ranges = {"k": [-2, 2], "onset": [0, 2], "late": [-5, 5]}
        free = {"v": truth["v"], "lapse": 0} | {name: {"range": x} for name, x in ranges.items()}
        truth["eta"] = 0
        if draw() < 0.5:
            truth["st"] = 0
        else:
            free["st"] = "free"
    keys = {"bound": kind if kind in ("hyperbolic", "weibull") else "fixed"}
    model = ddmlab.Model(parameters=truth, lapse_range=(0.05, 3), **keys)
    conditions = {"c": [3] if trials == TRIALS[0] else [1, 4, 10]}
    if trials == TRIALS[0] and kind != "onset":
        free["v"] = "free"
    simulated = ddmlab.simulate(model, conditions, trials=trials, seed=seed)
    return Case(kind, objective, model, ddmlab.Model(parameters=free, **keys), simulated)


def compared(case: Case, seed: int) -> dict:
    """The default search's value, and the best from random starts, which do not race."""
    settings = FitSettings(case.objective)
    trials = ddmlab.read_trials(case.trials)
    dataset = prepare({"fitted": case.fitted}, trials, settings).by_subject["all"]
    began = time.process_time()
    estimate = Fitter(dataset, settings).fit(case.fitted)
    seconds = time.process_time() - began
    with np.errstate(all="ignore"):
        search = Search(make_objective(case.fitted, dataset, settings))
        starts = _random_starts(search, np.random.default_rng(seed))
        rough = search.descend(starts, attrs.evolve(RACE, margin=np.inf))
        leaders = rough.points_reached[rough.values_reached.argsort()[:4]]
        best = search.finish(leaders, attrs.evolve(DESCEND, margin=np.inf)).value
    return {"value": estimate.value, "best": best, "converged": estimate.converged, "s": seconds}


def _random_starts(search: Search, rng: np.random.Generator) -> np.ndarray:
    """Anywhere in the ranges, but with `a`, `v` and `ter` where the data are not impossible."""
    space, fastest = search.space, search.objective.bins.rt_extent[0]
    points = rng.random((STARTS, len(space.names)))
    free = space.decode(points)[0]
    usual = {"a": (0.6, 4), "v": (-1, 5), "k": (-0.5, 0.5), "ter": (0.3 * fastest, fastest)}
    if "lapse" in space.names or search.objective.squared:
        usual["ter"] = 0.1, float(np.nanmin(search.objective.bins.quantile_rts))
    for name, (low, high) in usual.items():
        own = space.names == name
        free[:, own] = rng.uniform(low, high, (STARTS, own.sum()))
    return np.where(np.isin(space.names, list(usual)), space.encode(free), points)


def measured(seeds: range) -> Iterator[dict]:
    for seed in seeds:
        case = random_case(seed)
        described = {"seed": seed, "kind": case.kind, "objective": case.objective}
        yield described | {"trials": len(case.trials)} | compared(case, seed)


@click.command()
@click.option("--fits", default=500)
@click.option("--seed", default=10_000, help="That of the first fit.")
def main(fits: int, seed: int) -> None:
    table = pd.DataFrame(measured(range(seed, seed + fits)))
    table["missed"] = table.value > table.best + MISS
    table["beat"] = table.value < table.best - MISS
    summary = {"seed": "count", "missed": "sum", "beat": "sum", "converged": "sum", "s": "mean"}
    click.echo(table.groupby("kind").agg(summary).rename(columns={"seed": "fits"}).round(3))
    click.echo(f"\n{table.missed.sum()} of {fits} fits miss by over {MISS}.")
    click.echo(table[table.missed].round(2).to_string(index=False))


if __name__ == "__main__":
    main()
