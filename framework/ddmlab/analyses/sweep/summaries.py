"""What the replicates of one generating model at one point come to: bias, misses and power."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ddmlab.analyses.sweep.replicate import ReplicateRows
from ddmlab.interfaces.selector import Verdict
from ddmlab.model.engine.layout import Slot
from ddmlab.results.columns import Columns


class PointSummary:
    """Gathers outcomes, and keeps of each only its estimates and their true values."""

    def __init__(self, slots: Mapping[str, Sequence[Slot]], count: int) -> None:
        self._slots = slots
        self._places = {
            model: {(slot.name, slot.level): i for i, slot in enumerate(own)}
            for model, own in slots.items()
        }
        # A replicate that failed, or whose subject lacks a level, leaves its cells blank.
        self._numbers = {
            model: np.full((2, count, len(own)), np.nan) for model, own in slots.items()
        }
        self._winners: dict[tuple[str, str, str], Counter[str]] = {}

    def add(self, replicate: int, outcome: ReplicateRows) -> None:
        for refit in outcome.refits:
            rows = refit.recovery
            places = self._places[rows["model"]]
            own = [places[slot] for slot in zip(rows["parameter"], rows["level"], strict=True)]
            self._numbers[rows["model"]][:, replicate - 1, own] = rows["truth"], rows["estimate"]
        for selector, a, b, winner in outcome.winners:
            tally = self._winners.setdefault((selector, a, b), Counter({a: 0, b: 0}))
            tally[winner] += 1

    def bias(self, tolerance: float) -> Iterator[Columns]:
        """A part for each model. Where subjects draw their own values, each has its own truth."""
        labels = dict.fromkeys(slot.label for own in self._slots.values() for slot in own)
        for model, numbers in self._numbers.items():
            truths, estimates = numbers
            counts = (estimates == estimates).sum(axis=0)
            if not counts.any():
                continue
            slots = self._slots[model]
            truth, median = _medians(numbers).tolist()
            columns: Columns = {
                "model": model,
                "parameter": [slot.name for slot in slots],
                "level": [slot.level for slot in slots],
                "truth": truth,
                "median": median,
                "bias": _mean(estimates - truths).tolist(),
                "sd": math.nan,
                "miss": [_misses(*each, tolerance) for each in zip(median, truth, strict=True)],
                "replicates": counts.tolist(),
            }
            if len(estimates) > 1:
                errors = estimates - np.where(np.isnan(truths).any(axis=0), 0, truths)
                spreads, correlations = _spread(errors)
                own = dict(zip((slot.label for slot in slots), correlations.tolist(), strict=True))
                columns["sd"] = spreads.tolist()
                columns |= {f"r_{label}": own.get(label, math.nan) for label in labels}
            yield columns

    def power(self) -> Iterator[Columns]:
        for (selector, a, b), tally in self._winners.items():
            winners = list(dict.fromkeys([*tally, Verdict.UNDECIDED]))
            yield {
                "selector": selector,
                "model_a": a,
                "model_b": b,
                "winner": winners,
                "share": [tally[winner] / tally.total() for winner in winners],
                "replicates": tally.total(),
            }


class Misses:
    """Counts the points at which each parameter has a true value to miss, and those it misses."""

    def __init__(self) -> None:
        self._counts: dict[tuple[str, str], dict[str, list[int]]] = {}

    def add(self, generating: str, bias: Columns) -> None:
        judged: dict[str, list[bool]] = {name: [] for name in bias["parameter"]}
        for name, miss in zip(bias["parameter"], bias["miss"], strict=True):
            if isinstance(miss, bool):
                judged[name].append(miss)
        counts = self._counts.setdefault((generating, bias["model"]), {})
        for name, levels in judged.items():
            points, misses = counts.get(name, (0, 0))
            counts[name] = [points + bool(levels), misses + any(levels)]

    def columns(self) -> Iterator[Columns]:
        for (generating, model), counts in self._counts.items():
            yield {
                "generating": generating,
                "model": model,
                "parameter": list(counts),
                "points": [points for points, _ in counts.values()],
                "misses": [misses for _, misses in counts.values()],
            }


def _misses(estimate: float, truth: float, tolerance: float) -> bool | float:
    """NaN where there is no relative error."""
    return abs(estimate - truth) > tolerance * abs(truth) if abs(truth) > 0 else math.nan


def _medians(numbers: np.ndarray) -> np.ndarray:
    """Over the middle axis, of the cells that are not blank."""
    if numbers.shape[1] == 1:
        return numbers[:, 0]
    counts = (numbers == numbers).sum(axis=1, keepdims=True)
    middle = np.concatenate([(counts - 1) // 2, counts // 2], axis=1)
    return np.take_along_axis(np.sort(numbers, axis=1), middle, axis=1).mean(axis=1)


def _mean(numbers: np.ndarray) -> np.ndarray:
    if len(numbers) == 1:
        return numbers[0]
    counts = (numbers == numbers).sum(axis=0)
    return np.nansum(numbers, axis=0) / np.where(counts, counts, np.nan)


def _spread(errors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's SD, and each pair's correlation over the rows that have both."""
    present = (errors == errors).astype(float)
    centred = np.nan_to_num(errors - _medians(errors[None]))
    with np.errstate(all="ignore"):
        counts, sums = present.T @ present, centred.T @ present
        products = centred.T @ centred - sums * sums.T / counts
        squares = (centred**2).T @ present - sums**2 / counts
        correlations = np.clip(products / np.sqrt(squares * squares.T), -1, 1)
        return np.sqrt(np.diag(squares / (counts - 1))), correlations
