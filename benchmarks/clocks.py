"""Whether times that lie only near a grid should be read as ticks of a clock.

python -m benchmarks.clocks [--subjects N]

Each simulated subject has fixed bounds. They are fitted with their true times, and then with those
times put on a clock that jitters: once taken as they are, and once as ddmlab reads them.
"""

import attrs
import click
import numpy as np
import pandas as pd

import ddmlab
from ddmlab.data.sample import Sample
from ddmlab.fitting.estimates import Fitter
from ddmlab.fitting.objectives import Dataset
from ddmlab.fitting.settings import FitSettings

# Like the lexical decisions of Schumacher et al. (2023), whose times lie near a grid of 8 ms.
TRUTH = ddmlab.Model(parameters={"a": 1.2, "v": "c", "eta": 1, "ter": 0.42, "st": 0.12})
CONDITIONS, TRIALS = {"c": [0.8, 1.6, 2.4, 3.2]}, 800
FIXED = ddmlab.Model(parameters={"v": {"by": "c"}, "eta": "free", "sz": "free", "st": "free"})
COLLAPSING = ddmlab.Model(extends=FIXED, bound="hyperbolic")
CLOCKS = (0.008, 0.09), (0.008, 0.18), (1 / 60, 0.12), (1 / 30, 0.12)  # tick, and jitter per tick


def sample_of(trials: pd.DataFrame) -> Sample:
    return ddmlab.read_trials(trials).samples(list(CONDITIONS))["all"]


def fitted(sample: Sample) -> np.ndarray:
    """G² with fixed bounds, and by how much a collapse lowers it."""
    settings = FitSettings()
    fitter = Fitter(Dataset.of([sample], settings.binning), settings)
    fixed = fitter.fit(FIXED).value
    return np.array([fixed, fixed - fitter.fit(COLLAPSING).value])


def errors(seed: int) -> list[dict]:
    trials = ddmlab.simulate(TRUTH, CONDITIONS, trials=TRIALS, seed=seed)
    exact, rng, rows = fitted(sample_of(trials)), np.random.default_rng(seed), []
    for tick, jitter in CLOCKS:
        frames = np.rint(trials.rt / tick) + rng.normal(0, jitter, len(trials))
        spread = sample_of(trials.assign(rt=(frames * tick).round(3)))
        readings = {"as they are": attrs.evolve(spread, tick=0), "spread": spread}
        for times, sample in readings.items():
            g2, gain = fitted(sample) - exact
            clock = {"tick": round(1000 * tick), "jitter": jitter, "times": times}
            rows.append(clock | {"found": bool(spread.tick), "g2": g2, "gain": gain})
    return rows


@click.command()
@click.option("--subjects", default=100)
def main(subjects: int) -> None:
    table = pd.DataFrame(row for seed in range(subjects) for row in errors(1000 + seed))
    summary = table.groupby(["tick", "jitter", "times"]).agg(
        found=("found", "mean"),
        mean_error_of_g2=("g2", "mean"),
        rms_error_of_gain=("gain", lambda gains: np.sqrt(np.mean(gains**2))),
    )
    click.echo(summary.round(2))


if __name__ == "__main__":
    main()
