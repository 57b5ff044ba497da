"""How often 95% intervals hold the truth. The figures are in docs/validation.md.

python -m benchmarks.coverage [CASE...] [--replicates N]
"""

import attrs
import click
import numpy as np
import pandas as pd

import ddmlab
from benchmarks.workload import COLLAPSING, FIXED, TRIALS
from ddmlab.data import Trials


@attrs.frozen
class Case:
    truth: ddmlab.Model
    fitted: ddmlab.Model
    conditions: dict[str, list]
    trials: int
    objective: str = "g2"
    averaged: int = 0
    """The number of subjects in each average, if it is averages that are fitted."""


def second_design(
    bound: str, truth: dict, trials: int, objective: str = "g2", averaged: int = 0
) -> Case:
    """Slower decisions than in Experiment 5, with a drift in proportion to the stimulus."""
    drift = {"v": "k * stimulus"}
    free = dict.fromkeys(truth, "free") | {"k": {"range": [0, 10]}}
    return Case(
        ddmlab.Model(bound=bound, parameters=truth | drift),
        ddmlab.Model(bound=bound, parameters=free | drift),
        {"stimulus": [-1, 0.3, 1]},
        trials,
        objective,
        averaged,
    )


SECOND = {"a": 2.0, "k": 1.2, "zr": 0.45, "ter": 0.4}
SDS = {"a": 0.3, "k": 0.25, "zr": 0.03, "ter": 0.05}
DIFFERING = {name: {"value": value, "sd": SDS[name]} for name, value in SECOND.items()}
CASES = {
    "fixed": Case(FIXED.model(), FIXED.model(free=True), FIXED.conditions, TRIALS),
    "collapsing": Case(COLLAPSING.model(), COLLAPSING.model(free=True), FIXED.conditions, TRIALS),
    "no_collapse": Case(FIXED.model(), COLLAPSING.model(free=True), FIXED.conditions, TRIALS),
    "likelihood": second_design("fixed", SECOND | {"eta": 0.6}, 150, "likelihood"),
    "linear": second_design("linear", SECOND | {"rate": 0.3}, 150),
    "averages": second_design("fixed", DIFFERING, 150, averaged=10),
}


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(CASES)))
@click.option("--fits", default=200, show_default=True, help="Simulated subjects, or averages.")
@click.option("--replicates", default=40, show_default=True)
@click.option("--seed", default=1, show_default=True)
@click.option("--jobs", type=int)
def main(names: tuple[str, ...], fits: int, replicates: int, seed: int, jobs: int | None) -> None:
    for name in names or CASES:
        case = CASES[name]
        result = ddmlab.fit(
            case.fitted,
            simulated(case, fits, seed),
            case.objective,
            level="average" if case.averaged else "subject",
            intervals=replicates,
            seed=seed,
            jobs=jobs,
        )
        print(f"\n{name}: {fits} fits, {replicates} replicates each, {len(result.failures)} failed")
        print(coverage(case, result).to_string(float_format="{:.3g}".format))
        print(f"Misfit is reported in {(result.fits.p_misfit <= 0.05).mean():.1%} of the fits.")
        if case.averaged:
            held = (result.groups.lower <= 0) & (result.groups.upper >= 0)
            print(f"Of the intervals for differences between averages, {held.mean():.1%} hold 0.")


def simulated(case: Case, fits: int, seed: int) -> Trials:
    each = case.averaged or 1
    table = ddmlab.simulate(
        case.truth, case.conditions, trials=case.trials, subjects=fits * each, seed=seed
    )
    table["sample"] = (table.subject - 1) // each
    return ddmlab.read_trials(table, subject="subject", group="sample" if case.averaged else None)


def coverage(case: Case, result: ddmlab.Results) -> pd.DataFrame:
    """For each quantity, the percentage of intervals that hold the truth, or lie to either side."""
    # With nothing to estimate, a fit's tables hold the true values.
    known = ddmlab.fit(case.truth, simulated(attrs.evolve(case, averaged=0), 1, seed=0))
    middle = known.collapse.t50.item()
    truths = quantities(known, middle).groupby("name").estimate.first()
    rows = quantities(result, middle)
    rows["truth"] = rows.name.map(truths)
    rows = rows.dropna(subset="truth").assign(
        covered=lambda x: 100 * ((x.lower <= x.truth) & (x.truth <= x.upper)),
        too_high=lambda x: 100 * (x.lower > x.truth),
        too_low=lambda x: 100 * (x.upper < x.truth),
        width=lambda x: x.upper - x.lower,
    )
    medians = dict.fromkeys(["truth", "estimate", "width"], "median")
    means = dict.fromkeys(["covered", "too_high", "too_low"], "mean")
    return rows.groupby("name", sort=False).agg(medians | means)


def quantities(result: ddmlab.Results, t: float) -> pd.DataFrame:
    """Parameters that have intervals or are true, the share lost, and the bound's height at `t`."""
    parameters = result.parameters
    if parameters.free.any():
        parameters = parameters[parameters.free]
    at_t = [
        {name: np.interp(t, curve.t, curve[name]) for name in ("height", "lower", "upper")}
        for _, curve in result.bounds.groupby("subject")
    ]
    return pd.concat(
        [
            parameters.assign(name=(parameters.parameter + " " + parameters.level).str.strip()),
            result.collapse.assign(name="share lost", estimate=result.collapse.share_lost),
            pd.DataFrame(at_t).assign(name="height at t50", estimate=lambda x: x.height),
        ],
        ignore_index=True,
    )


if __name__ == "__main__":
    main()
