"""One measurement against its goal, and the yardstick Y in which many goals are set."""

from collections.abc import Callable
from functools import cache

import attrs

from benchmarks import peers, reference
from benchmarks.timing import cpu_times, duration
from benchmarks.workload import COLLAPSING, TIMES, Workload

HEADINGS = ("work", "ddmlab", "against", "ratio", "goal", "met", "ddmlab's error", "their error")


@attrs.frozen
class Side:
    amount: float
    error: str = ""
    name: str = ""


@attrs.frozen
class Row:
    work: str
    ours: Side
    theirs: Side
    most: float
    """The goal: the largest allowed ratio of our amount to theirs."""
    accurate: bool = True
    """Whether our error is within the goal's, where it sets one."""
    unit: Callable[[float], str] = duration

    @property
    def ratio(self) -> float:
        return self.ours.amount / self.theirs.amount

    @property
    def met(self) -> bool:
        return self.accurate and self.ratio <= self.most

    def cells(self) -> tuple[str, ...]:
        if self.most < 1:
            ratio, goal = f"{_figure(1 / self.ratio)}× as fast", f"≥ {_figure(1 / self.most)}×"
        else:
            ratio, goal = f"{_figure(self.ratio)}× as much", f"≤ {_figure(self.most)}×"
        verdict = "yes" if self.met else "NO" if self.accurate else "NO: error"
        times = self.unit(self.ours.amount), f"{self.unit(self.theirs.amount)}, {self.theirs.name}"
        return self.work, *times, ratio, goal, verdict, self.ours.error, self.theirs.error


def _figure(ratio: float) -> str:
    return f"{ratio:,.0f}" if ratio >= 100 else f"{ratio:.3g}"


def pyddm_error(work: Workload) -> str:
    exact = reference.cdf(work, TIMES)
    return f"CDF {abs(peers.pyddm_cdf(peers.pyddm_solve(work)()) - exact).max():.0e}"


@cache
def yardstick() -> Side:
    """Y: one prediction of the collapsing model by PyDDM, on its default grid."""
    [seconds] = cpu_times(peers.pyddm_solve(COLLAPSING), budget=3)
    return Side(seconds, pyddm_error(COLLAPSING), "Y")
