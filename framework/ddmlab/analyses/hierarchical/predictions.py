"""Posterior predictions: the experiment simulated again, at draws of every subject's values."""

from collections.abc import Iterator

import attrs
import numpy as np

from ddmlab.analyses.hierarchical.cohort import Cohort, CohortLikelihood, SubjectBatch
from ddmlab.analyses.hierarchical.posterior import Posterior
from ddmlab.analyses.hierarchical.sampling import results_of
from ddmlab.data.bins import Binning
from ddmlab.data.sample import TIMEOUT, Conditions, union
from ddmlab.fitting.intervals import TAIL
from ddmlab.fitting.levels import discrete_columns, levels_in
from ddmlab.jobs import Job, Runner, seeded
from ddmlab.language.labels import natural_order
from ddmlab.model.engine.prediction import RESPONSES
from ddmlab.model.engine.simulation import draw_sample
from ddmlab.results.columns import Columns, renamed_for_tables

_JOBS, _DRAWS = 4, 200
_SHARES = np.array(Binning().quantiles)
_STATISTICS = ["probability", *(f"q{100 * share:g}" for share in _SHARES)]


@attrs.frozen(eq=False)
class Cells:
    """Trials are pooled over each group's subjects, and over the values of any covariate."""

    groups: list[str]
    levels: Conditions
    of_conditions: list[np.ndarray]
    """For each subject, the cell of each of their conditions."""

    @classmethod
    def of(cls, cohort: Cohort) -> "Cells":
        every, places = union([each.conditions for each in cohort.samples])
        columns, level = discrete_columns([every]), np.empty(len(every), np.intp)
        members = list(levels_in(every, columns).values())
        for i, own in enumerate(members):
            level[own] = i
        firsts = [own[0] for own in members]
        levels = Conditions({name: every.columns[name][firsts] for name in columns}, len(firsts))
        groups = sorted({each.group or "" for each in cohort.samples}, key=natural_order)
        ends = np.cumsum([len(each.conditions) for each in cohort.samples])
        pairs = zip(cohort.samples, np.split(level[places], ends[:-1]), strict=True)
        return cls(
            groups, levels, [x + len(levels) * groups.index(s.group or "") for s, x in pairs]
        )

    def summary(self, cell: np.ndarray, outcome: np.ndarray, rt: np.ndarray) -> np.ndarray:
        """With the axes cell, response, and the count followed by the `_STATISTICS`."""
        count = len(self.groups) * len(self.levels)
        kind = 3 * cell + outcome
        sizes = np.bincount(kind, minlength=3 * count)
        ordered = np.append(rt[np.lexsort((rt, kind))], np.nan)
        places = (sizes.cumsum() - sizes)[:, None] + np.maximum(sizes - 1, 0)[:, None] * _SHARES
        below = places.astype(np.intp)
        above = np.ceil(places).astype(np.intp)
        quantiles = ordered[below] + (places - below) * (ordered[above] - ordered[below])
        quantiles[sizes == 0] = np.nan
        shares = sizes / sizes.reshape(-1, 3).sum(axis=1).repeat(3)
        return np.column_stack([sizes, shares, quantiles]).reshape(count, 3, -1)[:, :TIMEOUT]


def prediction_rows(name: str, posterior: Posterior, seed: int, runner: Runner) -> Columns:
    cohort = posterior.target.cohort
    cells, label = Cells.of(cohort), f"The posterior predictions of {name}"
    jobs = [
        Job(_simulated, cohort, cells, points, (seed, "predictions", name, i), label=label)
        for i, points in enumerate(np.array_split(posterior.some_points(_DRAWS), _JOBS))
    ]
    simulated = np.concatenate(results_of(runner, jobs, f"Simulating {name}"))[..., 1:]
    trials = ((own[x.condition], x.outcome, x.rt) for own, x in _with_cells(cohort, cells))
    with np.errstate(all="ignore"):
        observed = cells.summary(*map(np.concatenate, zip(*trials, strict=True)))
    is_seen = ~np.isnan(observed[..., 1:]) & ~np.isnan(simulated).all(axis=0)
    cell, response, statistic = is_seen.nonzero()
    lower, predicted, upper = np.nanquantile(simulated[:, is_seen], [TAIL, 0.5, 1 - TAIL], axis=0)
    group, level = np.divmod(cell, len(cells.levels))
    return {
        "model": name,
        "group": np.array(cells.groups, object)[group],
        **{column: x[level] for column, x in _columns(cells.levels)},
        "response": np.array(RESPONSES, object)[response],
        "statistic": np.array(_STATISTICS, object)[statistic],
        "n": observed[cell, response, 0].astype(int),
        "observed": observed[..., 1:][is_seen],
        "predicted": predicted,
        "lower": lower,
        "upper": upper,
    }


def _columns(levels: Conditions) -> Iterator[tuple[str, np.ndarray]]:
    for name, own in renamed_for_tables(levels).columns.items():
        is_taken = name in ("group", "statistic", "lower", "upper")
        yield f"condition_{name}" if is_taken else name, own


def _with_cells(cohort: Cohort, cells: Cells) -> Iterator[tuple]:
    return zip(cells.of_conditions, cohort.samples, strict=True)


@np.errstate(all="ignore")
def _simulated(cohort: Cohort, cells: Cells, points: np.ndarray, key: tuple) -> np.ndarray:
    rng = seeded(*key)
    batches = CohortLikelihood(cohort).batches

    def trials(
        subjects: np.ndarray, batch: SubjectBatch, draw: np.ndarray
    ) -> tuple[np.ndarray, ...]:
        samples = [cohort.samples[i] for i in subjects]
        solved = batch.objective.predictor.solved(batch.decoder.decode(draw[None, subjects])[1])
        counts = np.concatenate([each.counts for each in samples])
        drawn = draw_sample(solved, counts, rng, samples[0].tick)
        cell = np.concatenate([cells.of_conditions[i] for i in subjects])
        return cell[drawn.condition], drawn.outcome, drawn.rt

    experiments = ([trials(*each, draw) for each in batches] for draw in points)
    return np.array(
        [cells.summary(*map(np.concatenate, zip(*x, strict=True))) for x in experiments]
    )
