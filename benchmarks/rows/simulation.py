"""100,000 trials. The error is the bias of mean RT, with its standard error."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import ddmlab
from benchmarks import peers, reference
from benchmarks.rows.row import Row, Side
from benchmarks.timing import cpu_times, duration
from benchmarks.workload import COLLAPSING, FIXED, Workload

EACH = 16_667  # trials in each of the six conditions


def simulate() -> Iterator[Row]:
    yield from _rows("100,000 trials, collapsing", COLLAPSING)
    yield from _rows("100,000 trials, fixed", FIXED)


def _rows(name: str, work: Workload) -> Iterator[Row]:
    """ddmlab and PyDDM both solve the model and then draw. PyDDM's draws are also timed alone."""
    walk, solve = peers.ssms_simulate(work, EACH), peers.pyddm_solve(work)
    solutions = solve()
    seconds, walking, solving, drawing = cpu_times(
        partial(ddmlab.simulate, work.model(), work.conditions, trials=EACH),
        walk,
        solve,
        partial(peers.pyddm_draw, solutions, EACH),
    )
    # These two can afford more trials, which show a smaller bias.
    exact, rts = reference.mean_rt(work), work.trials(each=30 * EACH).rt.to_numpy()
    samples = peers.pyddm_draw(solutions, 30 * EACH)
    drawn = np.hstack([np.r_[each.choice_upper, each.choice_lower] for each in samples])

    ours = Side(seconds, _bias(rts, exact))
    unbiased = abs(rts.mean() - exact) < 4 * _standard_error(rts)
    ssms = Side(walking, _bias(walk()["rts"], exact), "ssm-simulators")
    pyddm = Side(solving + drawing, _bias(drawn, exact), f"PyDDM (draws {duration(drawing)})")
    yield Row(name, ours, ssms, 1 / 40, unbiased)
    yield Row(name, ours, pyddm, 1 / 10, unbiased)


def _standard_error(rts: np.ndarray) -> float:
    return rts.std() / np.sqrt(rts.size)


def _bias(rts: np.ndarray, exact: float) -> str:
    return f"mean {1e3 * (rts.mean() - exact):+.1f} ± {1e3 * _standard_error(rts):.1f} ms"
