"""python -m benchmarks.curves PATH, which needs the extra [bench]."""

import logging
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path
from typing import Any

import click
import numpy as np
import pyddm
from matplotlib.axes import Axes
from matplotlib.figure import Figure

import ddmlab
from benchmarks import peers, reference
from benchmarks.timing import Work, cpu_times, duration
from benchmarks.workload import COLLAPSING, FIXED, TIMES, Workload

STYLES = {
    "ddmlab": ("#0072B2", "o"),
    "PyDDM": ("#D55E00", "s"),
    "ssm-simulators": ("#009E73", "^"),
    "hddm-wfpt": ("#555555", "D"),
}

# A tool, the work of one of its settings, and how to read the CDFs from what that returns.
Setting = tuple[str, Work, Callable[[Any], np.ndarray]]


def _settings(work: Workload) -> Iterator[Setting]:
    model = work.model()
    yield "ddmlab", lambda: ddmlab.predict(model, work.conditions).cdf(TIMES), np.asarray
    for dx, dt in product((0.05, 0.025, 0.01, 0.005), (0.025, 0.005, 0.001, 0.0002)):
        solve = peers.pyddm_solve(work, dx=dx, dt=dt, T_dur=TIMES[-1])
        yield "PyDDM", solve, peers.pyddm_cdf
    for each, step in ((1000, 0.01), (3000, 0.001), (10_000, 0.0003), (30_000, 0.0001)):
        yield "ssm-simulators", peers.ssms_simulate(work, each, step), peers.ssms_cdf
    if not work.kappa:
        rts = [np.r_[TIMES, -TIMES]] * len(work.v)
        cdf = np.reshape(peers.wfpt_defective_cdf(work, rts), (len(work.v), 2, -1))
        yield "hddm-wfpt", peers.wfpt_cdf(work, rts), lambda _: cdf


def _measure(work: Workload) -> dict[str, list[tuple[float, float]]]:
    points: dict[str, list[tuple[float, float]]] = {}
    for tool, compute, read in _settings(work):
        error = abs(read(compute()) - reference.cdf(work, TIMES)).max()
        points.setdefault(tool, []).append((cpu_times(compute, budget=0.1)[0], error))
    return points


def _frontier(points: list[tuple[float, float]]) -> np.ndarray:
    """The settings that no quicker one beats."""
    ordered = np.array(sorted(points))
    return ordered[ordered[:, 1] <= np.minimum.accumulate(ordered[:, 1])]


def _draw(ax: Axes, title: str, work: Workload) -> None:
    for tool, points in _measure(work).items():
        (colour, marker), best = STYLES[tool], _frontier(points)
        ax.loglog(*best.T, color=colour, marker=marker, markersize=5, linewidth=1.2, label=tool)
        for seconds, error in best:
            click.echo(f"{title}, {tool}: {error:.1e} in {duration(seconds)}")
    ax.set(title=title, xlabel="CPU time for six conditions")
    ax.xaxis.set_major_formatter(lambda seconds, _: duration(seconds))
    ax.grid(color="0.92")
    ax.spines[["top", "right"]].set_visible(False)


@click.command()
@click.argument("path", type=click.Path(dir_okay=False, path_type=Path))
def main(path: Path) -> None:
    """Draw CDF error against time, for ddmlab's defaults and the best of each peer's settings."""
    pyddm.set_log_level(logging.ERROR)  # it warns of every coarse grid
    figure = Figure(figsize=(8, 3.6), layout="constrained")
    left, right = figure.subplots(1, 2, sharex=True, sharey=True)
    _draw(left, "Collapsing bounds", COLLAPSING)
    _draw(right, "Fixed bounds", FIXED)
    left.set_ylabel("Largest error of the CDF")
    right.legend(frameon=False, loc="lower right")
    figure.savefig(path, dpi=150)


if __name__ == "__main__":
    main()
