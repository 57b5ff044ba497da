"""The `collapse` analysis in a sweep: its bias, and how often it gives each verdict.

A point's replicates are a pool of subjects, from which studies of each size are drawn.
"""

from collections.abc import Iterator, Sequence
from itertools import islice

import attrs
import numpy as np

from ddmlab.analyses.collapse.evidence import Pooled
from ddmlab.analyses.collapse.rule import verdict_shares
from ddmlab.analyses.collapse.settings import FEWEST_TO_POOL
from ddmlab.analyses.collapse.subjects import SubjectFits, fit_subject, seconds_for_subject, traced
from ddmlab.analyses.collapse.variants import (
    Variants,
    make_variants,
    mistakes_placed,
    starting_model,
    written_models,
)
from ddmlab.analyses.sweep.replicate import Origin
from ddmlab.analyses.sweep.schedule import Schedule
from ddmlab.analyses.sweep.settings import SweptCollapse
from ddmlab.errors import UserError, located
from ddmlab.fitting.replicates import Experiment, Known, Replicate
from ddmlab.fitting.settings import FitSettings
from ddmlab.jobs import Failure, Job, Runner, seeded
from ddmlab.model.engine.layout import Layout
from ddmlab.results.columns import Columns, stack
from ddmlab.results.tables import Table, TablePart

VARIANT_BIAS = Table(
    "variant_bias", "generating level variant", "point truth share_lost lower upper standing"
)
VERDICT_POWER = Table("verdict_power", "generating level verdict", "point subjects share")
_USUAL_SIZES = 5, 10, 20, 40


@attrs.frozen(eq=False)
class CollapseSweep:
    keys: SweptCollapse
    """With every default filled in."""
    variants: Variants
    schedule: Schedule

    @property
    def n_subjects(self) -> int:
        schedule = self.schedule
        return schedule.n_points * len(schedule.generating) * schedule.settings.replicates

    @property
    def n_fits(self) -> int:
        return self.n_subjects * (1 + len(self.variants.each))

    def forecast(self) -> float:
        sample = self.schedule.typical_data().samples[0]
        return self.n_subjects * seconds_for_subject(self.variants, sample, self.keys.fit_settings)

    def tables(self, runner: Runner, seed: int) -> Iterator[tuple[Table, TablePart]]:
        outcomes = runner.map(self._jobs(seed), self.n_subjects, "Fitting variants")
        bias, power = list[Columns](), list[Columns]()
        for index, origin in self.schedule.origins(seed):
            own = islice(outcomes, self.schedule.settings.replicates)
            if len(finished := [x for x in own if not isinstance(x, Failure)]) < FEWEST_TO_POOL:
                continue
            pool = Pooled("all", "", {str(i): fits for i, (fits, _) in enumerate(finished)})
            for level in pool.levels:
                case = self.schedule.columns(index, origin.generating) | {"level": level}
                truth = np.mean([lost[level] for _, lost in finished if level in lost])
                bias.append(case | self._bias(pool, level, float(truth)))
                power += (case | row for row in self._power(pool, level, origin))
        next(outcomes, None)  # lets the runner take down its progress bar
        if bias:
            yield VARIANT_BIAS, stack(bias)
            yield VERDICT_POWER, stack(power)

    def _jobs(self, seed: int) -> Iterator[Job]:
        for index, origin in self.schedule.origins(seed):
            for replicate in range(1, self.schedule.settings.replicates + 1):
                experiment = self.schedule.design_of(origin).of_replicate(replicate)
                yield Job(
                    _simulate_and_fit,
                    *(origin, replicate, experiment, self.variants, self.keys.fit_settings),
                    label=f"The `collapse` analysis of data from {origin.generating.name} at "
                    f"point {index + 1}, replicate {replicate}",
                )

    def _bias(self, pool: Pooled, level: str, truth: float) -> Columns:
        own = pool.having(level)
        lost = own.share_lost(level).columns("share_lost")
        return {"variant": self.variants.names, "truth": truth, **lost, "standing": own.stands}

    def _power(self, pool: Pooled, level: str, origin: Origin) -> Iterator[Columns]:
        own = pool.having(level)
        lost = np.array([each.traces[level].share_lost for each in own.members])
        for size in self.keys.subjects:
            rng = seeded(*origin.key(0), "studies", size)
            shares = verdict_shares(lost, own.scores, size, self.keys.smallest, rng)
            yield {"subjects": size, "verdict": list(shares), "share": list(shares.values())}


def _simulate_and_fit(
    origin: Origin,
    replicate: int,
    experiment: Experiment,
    variants: Variants,
    settings: FitSettings,
) -> tuple[SubjectFits, dict[str, float]]:
    """The variants' fits to one of the sweep's subjects, and the true share lost at each level."""
    model, rng = origin.model, seeded(*origin.key(replicate))
    data = Replicate.simulated(Known(model), experiment, settings, rng)
    truth = traced(data.refit({"": model}, ()), variants.by)
    lost = {level: trace.share_lost.item() for level, trace in truth.items()}
    return fit_subject(variants, data.dataset.samples[0], settings), lost


def plan_collapse(schedule: Schedule, fit: FitSettings) -> CollapseSweep:
    section = schedule.settings
    recover = {name: model for each in schedule.treatments for name, model in each.models.items()}
    conditions = next(iter(schedule.experiments.values())).overall.conditions
    with located("sweep", "collapse"):
        if section.exact or fit.level == "average":
            raise UserError(
                "This pools single simulated subjects. Remove `data: exact` or `level: average`."
            )
        keys = section.collapse if isinstance(section.collapse, SweptCollapse) else SweptCollapse()
        start, sizes = starting_model(recover, keys), _sizes(keys.subjects, section.replicates)
        keys = attrs.evolve(keys, model=start, subjects=sizes)
        written = written_models(recover[start], keys)
        for key in set(schedule.keys) & {*VARIANT_BIAS.columns, *VERDICT_POWER.columns}:
            raise UserError(f"Its tables already have a column `{key}`. Rename that parameter.")
    for name, model in written.items():
        with mistakes_placed(keys, "sweep", "collapse"), located("models", name):
            Layout(model, conditions)
    with located("sweep", "collapse"):
        return CollapseSweep(keys, make_variants(written, keys, conditions), schedule)


def _sizes(written: Sequence[int], pool: int) -> tuple[int, ...]:
    """A study that took most of the pool would tell only of that pool's luck."""
    sizes = written or [size for size in _USUAL_SIZES if 2 * size <= pool] or _USUAL_SIZES[:1]
    if min(sizes) < FEWEST_TO_POOL:
        raise UserError(f"Only {FEWEST_TO_POOL} or more subjects are pooled.", ("subjects",))
    if 2 * max(sizes) > pool:
        raise UserError(
            f"Studies of {max(sizes):,} subjects are drawn from the sweep's `replicates`, which "
            f"must be at least {2 * max(sizes):,}.",
            ("subjects",),
        )
    return tuple(sorted(set(sizes)))
