"""python -m benchmarks.hierarchical COMMAND"""

import itertools
import time
from pathlib import Path

import click
import numpy as np
import pandas as pd
from arviz_stats.base import array_stats
from scipy import stats
from tests import calibration

import ddmlab
from benchmarks.collapse.models import SIGNED, SPREADS
from benchmarks.collapse.people import DRIFTS, people
from benchmarks.hierarchical import cavanagh
from benchmarks.published import EVANS_RT_RANGE, read_published

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.group()
@click.option("--seed", default=2027)
@click.pass_context
def main(context: click.Context, seed: int) -> None:
    context.obj = seed


@main.command()
@click.argument("shared", type=FOLDER)
@click.pass_obj
def reference(seed: int, shared: Path) -> None:
    """Against CmdStan's posterior for Cavanagh's data, with the same priors."""
    data, keys = cavanagh.trials(shared / "data"), cavanagh.REFERENCE_KEYS
    result = ddmlab.hierarchical(cavanagh.PLAIN, data, seed=seed, jobs=1, ess=3000, **keys)
    theirs = pd.read_csv(shared / "reference/cavanagh_posterior.csv", index_col="parameter")
    theirs = theirs[~theirs.index.str.match(r"(a|ter)\[")]  # which are there in logs too
    draws = cavanagh.on_reference_scales(result)
    ours = np.dstack([draws[name] for name in theirs.index])
    error = np.hypot(array_stats.mcse(ours, chain_axis=0, draw_axis=1), theirs["mcse_mean"])
    scores = (ours.mean(axis=(0, 1)) - theirs["mean"]) / error
    ratios = ours.std(axis=(0, 1)) / theirs["sd"]
    print(f"{len(scores)} means differ by {np.sqrt((scores**2).mean()):.2f} errors (RMS),")
    print(f"and by at most {scores.abs().max():.2f}, in {scores.abs().idxmax()}.")
    print(f"The SDs are from {ratios.min():.3f} to {ratios.max():.3f} times the reference's.")


@main.command()
@click.argument("kind", type=click.Choice(["plain", "collapsing"]))
@click.option("--sets", default=200)
@click.pass_obj
def ranks(seed: int, kind: str, sets: int) -> None:
    """Simulation-based calibration, with 8 subjects of 60 trials."""
    priors = calibration.PLAIN if kind == "plain" else calibration.COLLAPSING
    each = (calibration.ranks(priors, seed * 10_000 + i, 8, 60, 300) for i in itertools.count())
    found = pd.DataFrame(itertools.islice(filter(None, each), sets))
    for name, own in found.items():
        counts = np.bincount(own // 5, minlength=calibration.RANKS // 5)
        print(f"{name:32} {counts}  p = {stats.chisquare(counts).pvalue:.3f}")
    outside = found.isin([0, calibration.RANKS - 1]).to_numpy().mean()
    print(f"{outside:.1%} of true values lie outside all 39 draws, and 5% should.")


@main.command("share-lost")
@click.argument("traits", nargs=-1)
@click.option("--studies", default=20)
@click.pass_obj
def share_lost(seed: int, traits: tuple[str, ...], studies: int) -> None:
    """The interval of a signed share lost, for 20 people of 1,000 trials with these traits."""
    truth, held = people(traits, 1000, seed)["true_share"].mean(), 0
    for study in range(studies):
        trials = people(traits, 20, seed * 10_000 + study)
        for iterations in (400, 1600, 6400):  # until this one number has an ESS of 100
            keys = {"seed": study, "jobs": 1, "ess": 100, "most_iterations": iterations}
            table = ddmlab.hierarchical(SIGNED, trials, **keys).posterior
            row = table.query("statistic == 'mean' and parameter == 'share_lost'").iloc[0]
            if row["ess"] >= 100:
                break
        held += row["lower"] <= truth <= row["upper"]
        interval = f"[{row['lower']:6.3f}, {row['upper']:6.3f}]"
        print(f"{row['estimate']:6.3f} {interval}, ESS {row['ess']:.0f}", flush=True)
    print(f"{held} of {studies} intervals hold the population's {truth:.3f}.")


@main.command("few-trials")
@click.option("--studies", default=20)
@click.pass_obj
def few_trials(seed: int, studies: int) -> None:
    """The errors of subjects' estimates, and their coverage, at 40 people × 60 trials."""
    rows = []
    for study in range(studies):
        rng = np.random.default_rng([seed, study])
        truth = pd.DataFrame(rng.lognormal(0, [0.2, 0.3, 0.3, 0.15], (40, 4)) * [1.5, 2, 1, 0.35])
        truth.columns = ["a", "v[easy]", "v[hard]", "ter"]
        trials = pd.concat(_subject(i, own, rng) for i, own in truth.iterrows())
        model = ddmlab.Model(parameters={"v": {"by": "level"}, "lapse": 0})
        together = ddmlab.hierarchical(model, trials, seed=study, jobs=1).posterior_subjects
        apart = ddmlab.fit(model, trials, "likelihood", jobs=1).parameters
        for label in truth:
            own, separate = (_rows_of(each, label) for each in (together, apart))
            true = truth[label].to_numpy()
            row = {
                "parameter": label,
                "held": ((own["lower"] < true) & (true < own["upper"])).mean(),
            }
            row["together"] = np.sqrt(np.mean((own["estimate"] - true) ** 2))
            row["apart"] = np.sqrt(np.mean((separate["estimate"] - true) ** 2))
            rows.append(row | {"nearer": row["together"] < row["apart"]})
    print(pd.DataFrame(rows).groupby("parameter").mean().round(3))


def _subject(name: int, own: pd.Series, rng: np.random.Generator) -> pd.DataFrame:
    v = {"by": "level", "value": {level: own[f"v[{level}]"] for level in ("easy", "hard")}}
    model = ddmlab.Model(parameters={"a": own["a"], "ter": own["ter"], "v": v})
    design, seed = {"level": ["easy", "hard"]}, int(rng.integers(2**31))
    return ddmlab.simulate(model, design, trials=30, seed=seed).assign(subject=name)


def _rows_of(table: pd.DataFrame, label: str) -> pd.DataFrame:
    name, _, level = label.removesuffix("]").partition("[")
    rows = table[(table["parameter"] == name) & (table["level"].fillna("") == level)]
    return rows.sort_values("subject", key=pd.to_numeric)


@main.command("no-effect")
@click.argument("traits", nargs=-1)
@click.option("--studies", default=40)
@click.pass_obj
def no_effect(seed: int, traits: tuple[str, ...], studies: int) -> None:
    """How often the plain model finds effects that are not there, at 20 people × 120 trials."""
    v = {"by": "coherence"}
    model = ddmlab.Model(parameters={"v": v, "a": {"by": "half"}, "lapse": "free"})
    rows = []
    for study in range(studies):
        trials = people(traits, 20, seed * 10_000 + study, 120)
        rng = np.random.default_rng(study)
        trials["half"] = np.arange(len(trials)) // len(DRIFTS) % 2
        trials["age"] = rng.normal(40, 10, 21)[trials["subject"]]
        trials["arm"] = trials["subject"] % 2
        data = ddmlab.read_trials(trials, subject="subject", group="arm")
        keys = {"predictors": {"ter": ["age"]}, "shared": ["lapse"], "most_iterations": 300}
        table = ddmlab.hierarchical(model, data, seed=study, jobs=1, **keys).posterior
        is_contrast = table["statistic"] == "contrast"
        kinds = {
            "groups": is_contrast & (table["group"] == "0 - 1"),
            "levels": is_contrast & (table["level"] == "0 - 1"),
            "slope": table["statistic"] == "slope",
        }
        is_found = (table["lower"] > 0) | (table["upper"] < 0)
        rows += ((kind, each) for kind, own in kinds.items() for each in is_found[own])
    print(pd.DataFrame(rows, columns=["effect", "found"]).groupby("effect").agg(["sum", "size"]))


@main.command()
@click.argument("shared", type=FOLDER)
@click.option("--t-half", type=float, help="Hold it at this many seconds. It is otherwise free.")
@click.pass_obj
def evans(seed: int, shared: Path, t_half: float | None) -> None:
    """The time that all of Evans's people take, with the full collapsing model."""
    data = read_published(shared / "data/evans2020_exp1.csv", rt_range=EVANS_RT_RANGE)
    parameters = {"v": {"by": "Coherence (%)"}, **SPREADS, "lapse": 0, "t_half": t_half or "free"}
    model = ddmlab.Model(bound="hyperbolic", parameters=parameters)
    began = time.process_time()
    result = ddmlab.hierarchical(model, data, seed=seed, jobs=1)
    print(f"{time.process_time() - began:.0f} s", *result.sampling.to_dict("records"))
    print(result.posterior.nsmallest(8, "ess").to_string())
    print(result.posterior.query("statistic == 'mean'").to_string())


if __name__ == "__main__":
    main()
