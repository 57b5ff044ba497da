"""One measurement against its goal, and the yardstick Y in which many goals are set."""

from collections.abc import Callable
from functools import cache

import attrs

from benchmarks import peers, reference
from benchmarks.timing import cpu_times, duration
from benchmarks.workload import COLLAPSING, TIMES, Workload

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def one_digit(error: float) -> str:
    """As 0.01 or 6×10⁻⁷, since a browser would break 1e-02 at its hyphen."""
    digit, _, power = f"{float(f'{error:.0e}'):g}".partition("e")
    return f"{digit}×10{str(int(power)).translate(_RAISED)}" if power else digit


@attrs.frozen
class Side:
    amount: float
    error: str = ""
    name: str = ""


@attrs.frozen
class Line:
    """A row as the manual shows it, with no goal."""

    work: str
    against: str
    result: str
    ratio: float
    error: str
    their_error: str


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

    @property
    def line(self) -> Line:
        against = f"{self.theirs.name}, {self.unit(self.theirs.amount)}"
        result = f"{self.unit(self.ours.amount)}, {self._in_words(self.ratio)}"
        return Line(self.work, against, result, self.ratio, self.ours.error, self.theirs.error)

    def __str__(self) -> str:
        verdict = "met" if self.met else "MISSED" if self.accurate else "INACCURATE"
        goal = self._in_words(self.most)
        return f"{self.work:40} {self.line.result:26} goal {goal:16} {verdict}"

    def _in_words(self, ratio: float) -> str:
        if self.most < 1:
            return f"{_figure(1 / ratio)}× as fast"
        return f"{_figure(ratio)} Y" if self.theirs.name == "Y" else f"{_figure(ratio)}× as much"


def _figure(ratio: float) -> str:
    return f"{ratio:,.0f}" if ratio >= 100 else f"{ratio:.3g}"


def pyddm_error(work: Workload) -> str:
    exact = reference.cdf(work, TIMES)
    return f"CDF {one_digit(abs(peers.pyddm_cdf(peers.pyddm_solve(work)()) - exact).max())}"


@cache
def pyddm_prediction() -> Side:
    """One prediction of the collapsing model by PyDDM, on its default grid."""
    [seconds] = cpu_times(peers.pyddm_solve(COLLAPSING), budget=3)
    return Side(seconds, pyddm_error(COLLAPSING), "Y")


def yardstick() -> Side:
    """Y: its time alone, as a unit for other kinds of work."""
    return attrs.evolve(pyddm_prediction(), error="")
