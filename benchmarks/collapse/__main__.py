"""python -m benchmarks.collapse COMMAND. The rule was chosen on seed 1, so no default uses it."""

import time
from collections.abc import Iterable
from itertools import product
from pathlib import Path
from typing import Any
from unittest import mock

import click
import numpy as np
import pandas as pd

import ddmlab
from benchmarks.collapse.models import FIXED, SPREADS
from benchmarks.collapse.people import FAULTS, people
from benchmarks.published import EVANS_RT_RANGE, read_published
from ddmlab.analyses.collapse.rule import verdict_shares
from ddmlab.analyses.hierarchical.convergence import Diagnosis

FIXED_KINDS = [
    (),
    *((fault,) for fault in FAULTS),
    *(("pooled drifts", x) for x in ("exponential", "log-normal", "guesses", "drift bias")),
    *(("exponential", x) for x in ("guesses", "drift bias")),
]
COLLAPSING_KINDS = [
    ("hyperbolic",),
    *(("hyperbolic", x) for x in ("lapses", "guesses", "exponential", "log-normal", "practice")),
    ("linear",),
    ("weibull",),
]
FEW_KINDS = [(), ("exponential",), ("pooled drifts", "exponential"), ("hyperbolic",)]
SHORT_KINDS = [
    ("pooled drifts", "exponential"),
    ("hyperbolic",),
    ("log-normal", "guesses"),
    ("practice", "lapses"),
    ("weibull",),
    ("pooled drifts", "log-normal"),
]
# For each file: the times that are kept, and the parameters that differ between its conditions.
PUBLISHED: dict[str, tuple[tuple[float, float] | None, dict[str, Any]]] = {
    "roitman_rts.csv": ((0.1, 1.65), {"v": {"by": "coh"}}),
    "evans2020_exp1.csv": (EVANS_RT_RANGE, {"v": {"by": "Coherence (%)"}}),
    "schumacher_lexdec.csv": (None, {"v": {"by": "stim_type"}}),
    "forstmann2008.csv": (
        (0.25, 1.5),
        {"v": {"by": ["S", "E"]}, "a": {"by": "E"}, "ter": {"by": "E"}, "zr": "free"},
    ),
}


@click.group()
@click.option("--seed", default=2027)
@click.option("--jobs", default=1)
@click.pass_context
def main(context: click.Context, seed: int, jobs: int) -> None:
    context.obj = seed, jobs


@main.command()
@click.option("--pool", default=200)
@click.option("--subjects", default=20)
@click.option("--trials", default=1000)
@click.option("--slowness", default=1.0)
@click.option("--objective", default="g2")
@click.pass_obj
def rates(
    options: tuple[int, int], pool: int, subjects: int, trials: int, slowness: float, objective: str
) -> None:
    """The verdicts of studies that are drawn from a pool of people of each kind."""
    seed, jobs = options
    _print(["people", "true share", "collapse", "fragile", "none_found", "each variant's mean"])
    for kind in FIXED_KINDS + COLLAPSING_KINDS:
        table = people(kind, pool, seed, trials, slowness)
        data = table.drop(columns="true_share")
        fits = ddmlab.collapse(FIXED, data, objective=objective, jobs=jobs).variant_fits
        lost, scores = (
            each.to_numpy().reshape(-1, fits["variant"].nunique())
            for each in (fits["share_lost"], fits["value"] + fits["n_parameters"])
        )
        shares = verdict_shares(lost, scores, subjects, 0.1, np.random.default_rng(seed))
        means = ", ".join(f"{each:.2f}" for each in lost.mean(axis=0))
        percents = (f"{each:.1%}" for each in shares.values())
        _print([_name(kind), f"{table['true_share'].mean():.2f}", *percents, means])


@main.command()
@click.option("--count", default=50)
@click.option("--trials", default=3000)
@click.pass_obj
def few(options: tuple[int, int], count: int, trials: int) -> None:
    """The verdicts on single people, each from their own bootstrap."""
    seed, jobs = options
    _print(["people", "collapse", "fragile", "none_found", "limits hold the truth"])
    for kind in FEW_KINDS:
        rows = []
        for subject, own in people(kind, count, seed, trials).groupby("subject"):
            result = ddmlab.collapse(FIXED, own.drop(columns="true_share"), seed=subject, jobs=jobs)
            rows.append(result.verdict.assign(truth=own["true_share"].iloc[0]))
        table = pd.concat(rows)
        shares = [(table["verdict"] == x).mean() for x in ("collapse", "fragile", "none_found")]
        shares.append(table["truth"].between(table["lower"], table["upper"]).mean())
        _print([_name(kind), *(f"{each:.0%}" for each in shares)])


@main.command()
@click.option("--studies", default=3)
@click.option("--subjects", default=20)
@click.option("--trials", default=80)
@click.option("--iterations", default=800, help="Of each of two chains. 0 runs as a user would.")
@click.pass_obj
def short(
    options: tuple[int, int], studies: int, subjects: int, trials: int, iterations: int
) -> None:
    """Each method's verdict on the same whole studies of short sessions, as they finish."""
    seed, jobs = options
    _print(["people", "true share", "separate", "hierarchical", "each ESS", "CPU seconds"])
    for study, kind in product(range(studies), SHORT_KINDS):
        table = people(kind, subjects, 1000 * seed + study, trials)
        truth, began = table.pop("true_share").mean(), time.process_time()
        results = ddmlab.collapse(FIXED, table, jobs=jobs), _hierarchical(table, iterations, jobs)
        verdicts = (
            f"{x.verdict}, {x.share_lost:.2f} [{x.lower:.2f}, {x.upper:.2f}]"
            for x in (each.verdict.iloc[0] for each in results)
        )
        ess = ", ".join(f"{each:.0f}" for each in results[1].variant_sampling["ess"])
        _print([_name(kind), f"{truth:.2f}", *verdicts, ess, f"{time.process_time() - began:.0f}"])


def _hierarchical(table: pd.DataFrame, iterations: int, jobs: int) -> Any:
    """With `iterations`, the draws are taken as they then are, so that more studies can be run."""
    if not iterations:
        return ddmlab.collapse(FIXED, table, method="hierarchical", jobs=jobs)
    sampling = {"chains": 2, "ess": 1000, "most_iterations": iterations}
    with mock.patch.object(Diagnosis, "has_converged", True):
        return ddmlab.collapse(FIXED, table, method="hierarchical", sampling=sampling, jobs=jobs)


@main.command()
@click.option("--studies", default=40)
@click.pass_obj
def groups(options: tuple[int, int], studies: int) -> None:
    """How often two groups of 30 from one population differ, with 300 and 2,000 trials."""
    seed, jobs = options
    said, alone = [], []
    for study in range(studies):
        short, long = (people((), 30, 1000 * seed + study, trials) for trials in (300, 2000))
        long["subject"] += 30
        table = pd.concat([short.assign(session="short"), long.assign(session="long")])
        data = ddmlab.read_trials(table, subject="subject", group="session")
        result = ddmlab.collapse(FIXED, data, jobs=jobs)
        said.append("is greater" in result.finding)
        alone.append(result.variant_contrasts.eval("lower > 0 or upper < 0"))
    each = ", ".join(f"{share:.0%}" for share in np.mean(alone, axis=0))
    click.echo(f"Said to differ: {np.mean(said):.0%}. By each variant alone: {each}.")


@main.command()
@click.option("--studies", default=10)
@click.pass_obj
def averages(options: tuple[int, int], studies: int) -> None:
    """What a collapsing bound gains in G² on the average of 15 people whose bounds are fixed."""
    seed, jobs = options
    models = [FIXED, ddmlab.Model(extends=FIXED, bound="hyperbolic")]
    _print(["people", "median gain", "largest gain"])
    for kind in [(), ("guesses",), ("exponential",), ("pooled drifts",)]:
        gains = []
        for study in range(studies):
            table = people(kind, 15, 1000 * seed + study)
            fixed, moving = ddmlab.fit(models, table, level="average", jobs=jobs).fits["value"]
            gains.append(fixed - moving)
        _print([_name(kind), f"{np.median(gains):.1f}", f"{max(gains):.1f}"])


@main.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.pass_obj
def published(options: tuple[int, int], folder: Path) -> None:
    """The verdicts on the published data sets in FOLDER."""
    _, jobs = options
    for file, (rt_range, parameters) in PUBLISHED.items():
        model = ddmlab.Model(parameters=parameters | SPREADS)
        data = read_published(folder / file, rt_range=rt_range)
        result = ddmlab.collapse(model, data, jobs=jobs)
        click.echo(f"{file}\n{result}\n")


def _name(kind: tuple[str, ...]) -> str:
    return ", ".join(kind) or "nothing wrong"


def _print(cells: Iterable[str]) -> None:
    click.echo(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
