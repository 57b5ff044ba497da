"""How often the population's tables are wrong: `python -m benchmarks.population [CASE...]`.

Every person is simulated, with fixed bounds. People differ in skewed ways, and nothing differs
between the groups or the levels that are compared.
"""

import re
from collections.abc import Iterator

import click
import numpy as np
import pandas as pd
from scipy import stats

import ddmlab

FIXED = ddmlab.Model(parameters={"v": {"by": "strength"}, "eta": "free", "st": "free"})
COLLAPSING = ddmlab.Model(extends=FIXED, bound="hyperbolic")
STRENGTHS = {"strength": [1, 3]}
Outcomes = Iterator[tuple[str, bool]]


def people(
    count: int, factors: dict, trials: int | str, rng: np.random.Generator, **changes: float
) -> pd.DataFrame:
    parts = []
    for subject in range(count):
        a, skill, ter = np.array([1.4, 0.7, 0.35]) * rng.lognormal(0, [0.15, 0.3, 0.1])
        values = {"a": a, "v": f"{skill} * strength", "ter": ter, "eta": 0.9, "st": 0.15} | changes
        truth = ddmlab.Model(parameters=values, lapse_range=[0.1, 3])
        own = ddmlab.simulate(truth, factors, trials=trials, seed=int(rng.integers(2**31)))
        parts.append(own.assign(subject=subject))
    return pd.concat(parts)


def groups(rng: np.random.Generator) -> Outcomes:
    """Two groups of 30, with 300 and 2,000 trials, fitted by the collapsing model."""
    poor, rich = (people(30, STRENGTHS, each, rng).assign(arm=each) for each in (150, 1000))
    data = ddmlab.read_trials(pd.concat([poor, rich]), subject="subject", group="arm")
    result = ddmlab.fit(COLLAPSING, data, jobs=1)
    p = result.groups.set_index(["parameter", "level"])["p"]
    yield "share lost differs", p["share_lost", ""] < 0.05
    yield "the higher drift differs", p["v", "3"] < 0.05
    yield "the lower drift differs", p["v", "1"] < 0.05
    yield "the finding names a difference", "is higher in group" in result.finding
    lost = result.collapse.merge(result.fits).groupby("group")["share_lost"].agg(list)
    yield "share lost differs, unmatched", stats.ttest_ind(*lost, equal_var=False).pvalue < 0.05


def crossed(rng: np.random.Generator) -> Outcomes:
    """Two groups of 30, with 30 and 600 trials under two cues, and the other way round."""
    cues = {"strength": [2], "cue": [0, 1]}
    arms = (people(30, cues, f"where(cue == {x}, 30, 600)", rng).assign(arm=x) for x in (0, 1))
    data = ddmlab.read_trials(pd.concat(arms), subject="subject", group="arm")
    by_cue = {"a": {"by": "cue"}, "v": {"by": "cue"}, "ter": {"by": "cue"}, "eta": 0.9, "st": 0.15}
    finding = ddmlab.fit(ddmlab.Model(parameters=by_cue), data, jobs=1).finding
    yield "the finding names a difference of groups", "is higher in group" in finding
    yield "the finding names a difference of levels", "is higher where" in finding


def levels(rng: np.random.Generator) -> Outcomes:
    """30 people with 100 trials under one cue and 600 under the other. 1% are lapses."""
    data = people(30, STRENGTHS | {"cue": [1, 6]}, "50 * cue", rng, lapse=0.01)
    by_cue = {"v": {"by": ["strength", "cue"]}, "rate": {"by": "cue"}}
    result = ddmlab.fit(
        ddmlab.Model(extends=FIXED, bound="linear", parameters=by_cue), data, jobs=1
    )
    p = result.contrasts.set_index(["parameter", "level_a", "level_b"])["p"]
    yield "share lost differs", p["share_lost", "1", "6"] < 0.05
    yield "the higher drift differs", p["v", "3, 1", "3, 6"] < 0.05
    lost = result.collapse.pivot(index="subject", columns="level", values="share_lost")
    yield "share lost differs, unmatched", stats.ttest_rel(lost["1"], lost["6"]).pvalue < 0.05


def effects(rng: np.random.Generator) -> Outcomes:
    """12 people with 200 trials under each of three cues that do nothing. 1% are lapses."""
    data = people(12, STRENGTHS | {"cue": [1, 2, 3]}, 100, rng, lapse=0.01)
    by_cue = {"a": {"by": "cue"}, "ter": {"by": "cue"}}
    result = ddmlab.fit(ddmlab.Model(extends=FIXED, parameters=by_cue), data, jobs=1)
    for p in result.contrasts.query("parameter != 'v'")["p"]:
        yield "a contrast's interval misses 0", p < 0.05
    yield "the finding names an effect", bool(re.search(r"`(a|ter)`\) is higher", result.finding))


def means(rng: np.random.Generator) -> Outcomes:
    """20 people with 1,000 trials, and the right model."""
    rows = ddmlab.fit(FIXED, people(20, STRENGTHS, 500, rng), jobs=1).population
    truths = {"a": (1.4, 0.15), "ter": (0.35, 0.1), "v": (2.1, 0.3)}
    for name, (median, sigma) in truths.items():
        row = rows[rows["parameter"] == name].iloc[-1]
        mean = median * np.exp(sigma**2 / 2)
        yield f"the interval misses the mean `{name}`", not row["lower"] < mean < row["upper"]


def misfit(rng: np.random.Generator) -> Outcomes:
    """10 people, fitted by the right model, or by one that lacks their 3% of lapses."""
    for trials, lapse in ((100, 0), (500, 0), (500, 0.03)):
        data = people(10, STRENGTHS, trials, rng, lapse=lapse)
        for objective in ("g2",) if lapse else ("g2", "chi2", "likelihood"):
            model = ddmlab.Model(extends=FIXED, parameters={"lapse": 0})
            result = ddmlab.fit(model, data, objective, jobs=1)
            case = f"{2 * trials} trials, {objective}, {'wrong' if lapse else 'right'} model"
            yield from ((f"{case}: a fit is a misfit", p <= 0.05) for p in result.fits["p_misfit"])
            yield f"{case}: the finding says so", "misfits the data" in result.finding


CASES = {case.__name__: case for case in (groups, crossed, levels, effects, means, misfit)}


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(CASES)))
@click.option("--studies", default=100)
@click.option("--seed", default=2)
def main(names: tuple[str, ...], studies: int, seed: int) -> None:
    for name in names or CASES:
        case, rng = CASES[name], np.random.default_rng([seed, list(CASES).index(name)])
        outcomes = [each for _ in range(studies) for each in case(rng)]
        rates = pd.DataFrame(outcomes, columns=[name, "rate"]).groupby(name, sort=False)["rate"]
        click.echo(f"{case.__doc__}\n{rates.agg(['mean', 'size']).round(3).to_string()}\n")


if __name__ == "__main__":
    main()
