"""How far the selectors can be trusted. The figures are in docs/validation.md.

python -m benchmarks.selection COMMAND
"""

from pathlib import Path

import attrs
import click
import numpy as np
import pandas as pd

import ddmlab
from benchmarks.published import EVANS_RT_RANGE, read_published

FIXED = ddmlab.Model(
    name="fixed",
    parameters={"v": {"by": "stimulus"}, "eta": "free", "sz": "free", "st": "free"},
)
MODELS = {"fixed": FIXED, "collapsing": ddmlab.Model(extends=FIXED, bound="hyperbolic")}

# The design of Evans, Hawkins & Brown (2020), and the median drifts of its 57 subjects.
DRIFTS = {0: 0.0, 5: 0.75, 10: 1.85, 40: 5.4}
TRIALS = 280
FRESH = 200  # data sets from each model

PUBLISHED = {  # the file, its column of the stimulus, and the times that are kept
    "roitman": ("roitman_rts.csv", "coh", None),
    "evans": ("evans2020_exp1.csv", "Coherence (%)", EVANS_RT_RANGE),
    "schumacher": ("schumacher_lexdec.csv", "stim_type", None),
}


@attrs.frozen
class Case:
    data_sets: int
    subjects: int  # in each data set
    kappa: float
    replicates: int


CASES = {
    "single": Case(160, 1, kappa=0, replicates=40),
    "average16": Case(60, 16, kappa=0, replicates=20),
    "average57": Case(12, 57, kappa=0, replicates=20),
    "average16-collapsing": Case(10, 16, kappa=0.64, replicates=20),
}


def person(kappa: float, rng: np.random.Generator) -> ddmlab.Model:
    """A simulated subject. Medians and spreads follow the fixed-bound fits to those 57 subjects."""
    caution, delay, skill, *others = rng.standard_normal(6).clip(-2.5, 2.5).tolist()
    a, ter = 2.4 * np.exp(0.4 * caution), 0.44 * np.exp(0.17 * delay)
    drifts = {stimulus: v * np.exp(0.45 * skill) for stimulus, v in DRIFTS.items()}
    parameters = {
        "a": a,
        "v": {"by": "stimulus", "value": drifts},
        "eta": 1.7 * np.exp(0.55 * (0.5 * skill + 0.87 * others[0])),
        "sz": a * np.clip(0.6 + 0.2 * others[1], 0, 0.9),
        "ter": ter,
        "st": ter * np.clip(0.35 + 0.3 * others[2], 0, 1.5),
    }
    if not kappa:
        return ddmlab.Model(parameters=parameters)
    # A collapsing bound starts wider, so that decisions take about as long.
    collapse = {"a": a * (1 + 0.56 * kappa), "kappa": kappa, "t_half": 0.8}
    return ddmlab.Model(bound="hyperbolic", parameters=parameters | collapse)


def simulated(people: list[ddmlab.Model], copies: int, rng: np.random.Generator) -> pd.DataFrame:
    """`copies` sessions of each person, with columns `person` and `subject` (the copy)."""
    design = {"stimulus": list(DRIFTS)}
    return pd.concat(
        ddmlab.simulate(
            model, design, trials=TRIALS, subjects=copies, seed=int(rng.integers(2**31))
        ).assign(person=number)
        for number, model in enumerate(people)
    ).reset_index(drop=True)


def fit(sessions: pd.DataFrame, averaged: bool, jobs: int) -> ddmlab.Results:
    """Both models fitted to each session, or to the average of each copy's people."""
    sessions = sessions.rename(columns={"subject": "copy"})
    data = ddmlab.read_trials(sessions, subject=["copy", "person"], group="copy")
    return ddmlab.fit(MODELS, data, level="average" if averaged else "subject", jobs=jobs)


def at_estimates(fitted: ddmlab.Fitted) -> ddmlab.Model:
    values = {name: value for name, value in fitted.free.items() if "[" not in name}
    drifts = {stimulus: fitted.free[f"v[{stimulus}]"] for stimulus in DRIFTS}
    return fitted.model.with_values(values | {"v": {"by": "stimulus", "value": drifts}})


@click.group(help=__doc__)
@click.option("--jobs", default=1)
@click.pass_context
def main(context: click.Context, jobs: int) -> None:
    context.obj = jobs


@main.command()
@click.pass_obj
def accuracy(jobs: int) -> None:
    """Apply PBCM's criterion to fresh data sets from each model at its estimates."""
    print("subjects | simulated as | kappa | stated accuracy | fresh | z")
    runs = [(1, "single", 0.64)] * 3 + [(16, "individual", 0.3), (16, "identical", 0.3)]
    for seed, (count, subjects, kappa) in enumerate(runs):
        rng = np.random.default_rng([1, seed])
        sessions = simulated([person(kappa, rng) for _ in range(count)], 1, rng)
        fits = fit(sessions, count > 1, jobs)
        selector = {"name": "pbcm", "subjects": subjects}
        stated = ddmlab.compare(fits, selectors=selector, jobs=jobs).comparison.iloc[0]

        sources = (
            fit(sessions, False, jobs).fitted
            if count == 1 or subjects == "individual"
            else fits.fitted * count
        )
        right = []
        for name in MODELS:
            people = [at_estimates(each) for each in sources if each.name == name]
            refits = fit(simulated(people, FRESH, rng), count > 1, jobs).fits
            values = refits.pivot(index="subject", columns="model", values="value")
            collapses = values["fixed"] - values["collapsing"] > stated.criterion
            right.append((collapses == (name == "collapsing")).mean())
        error = np.sqrt(sum(share * (1 - share) / FRESH for share in right)) / 2
        z = (np.mean(right) - stated.accuracy) / np.hypot(error, stated.mc_error)
        print(
            f"{count} | {subjects} | {kappa} | {stated.accuracy:.3f} ± {stated.mc_error:.3f} | "
            f"{np.mean(right):.3f} ± {error:.3f} | {z:+.1f}",
            flush=True,
        )


@main.command()
@click.argument("cases", nargs=-1, type=click.Choice(list(CASES)))
@click.option("--times", default=1, help="Use this many times as many data sets.")
@click.pass_obj
def rates(jobs: int, cases: tuple[str, ...], times: int) -> None:
    """Count the verdicts on simulated subjects who differ as real people do."""
    for name in cases or CASES:
        case, tables = CASES[name], []
        kinds = ["individual", "identical"] if case.subjects > 1 else ["individual"]
        selectors = ["bic", "aic"] + [
            {"name": selector, "subjects": subjects, "replicates": case.replicates}
            for selector in ("adjusted_bic", "pbcm")
            for subjects in kinds + ["single"] * (selector == "pbcm" and case.subjects == 16)
        ]
        for seed in range(case.data_sets * times):
            rng = np.random.default_rng([2, list(CASES).index(name), seed])
            people = [person(case.kappa, rng) for _ in range(case.subjects)]
            fits = fit(simulated(people, 1, rng), case.subjects > 1, jobs)
            result = ddmlab.compare(fits, selectors=selectors, seed=seed, jobs=jobs)
            tables.append(result.comparison)
        print(f"{name}, {len(tables)} data sets:")
        report(pd.concat(tables))


@main.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("names", nargs=-1, type=click.Choice(list(PUBLISHED)))
@click.option("--replicates", default=60)
@click.pass_obj
def published(jobs: int, folder: Path, names: tuple[str, ...], replicates: int) -> None:
    """Count the verdicts on each subject of the published data sets in FOLDER."""
    for name in names or PUBLISHED:
        file, stimulus, rt_range = PUBLISHED[name]
        data = read_published(folder / file, rt_range=rt_range, columns={"stimulus": stimulus})
        selectors = ["bic", {"name": "pbcm", "replicates": replicates}]
        print(f"{name}, {replicates} replicates: {data}")
        report(ddmlab.compare(MODELS, data, selectors, jobs=jobs).comparison)


def report(comparison: pd.DataFrame) -> None:
    """Print each selector's verdicts, and for PBCM those that `alpha: 1` would give."""
    for selector, rows in comparison.groupby("selector", sort=False):
        print(f"  {selector}: {tally(rows.winner)}; {rows.failed.sum():.0f} replicates failed")
        if rows.accuracy.notna().any():
            by_criterion = np.where(rows.difference > rows.criterion, rows.model_b, rows.model_a)
            winners = np.where(rows.accuracy < 0.6, "undecided", by_criterion)
            stated = rows.a_as_b[winners == "collapsing"].mean()
            print(f"    alpha 1: {tally(winners)}; mean a_as_b of its collapses {stated:.2f}")


def tally(winners: pd.Series | np.ndarray) -> str:
    return ", ".join(f"{name} {np.sum(winners == name)}" for name in [*MODELS, "undecided"])


if __name__ == "__main__":
    main()
