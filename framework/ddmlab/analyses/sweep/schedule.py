"""All that a sweep will do, and its jobs."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

import attrs
import numpy as np

from ddmlab.analyses.sweep.experiments import SweptDesign
from ddmlab.analyses.sweep.generating import Generating
from ddmlab.analyses.sweep.grid import TRIALS, Point
from ddmlab.analyses.sweep.replicate import Origin, Treatment, make_data, run_replicate
from ddmlab.analyses.sweep.settings import SweepSection
from ddmlab.fitting.forecast import seconds_to_fit
from ddmlab.fitting.objectives import Dataset
from ddmlab.jobs import Job
from ddmlab.model.engine.layout import Slot
from ddmlab.report.words import only_if


@attrs.frozen(eq=False)
class Schedule:
    settings: SweepSection
    """With every default filled in."""
    points: list[Point]
    keys: list[str]
    generating: list[Generating]
    numbers: np.ndarray
    """The axes are point, generating model and key."""
    experiments: dict[float | None, SweptDesign]
    """For each value that the grid gives `trials`, and None where it gives none."""
    treatments: list[Treatment]
    slots: dict[str, list[Slot]]
    """What each recovered model estimates."""
    n_fits: int
    """With those that the selectors make."""

    @property
    def n_points(self) -> int:
        return len(self.points)

    @property
    def n_jobs(self) -> int:
        datasets = self.n_points * len(self.generating) * self.settings.replicates
        return datasets * len(self.treatments)

    def jobs(self, seed: int) -> Iterator[Job]:
        """By point, generating model, replicate and treatment."""
        for index, origin in self.origins(seed):
            place = f"point {index + 1}" + only_if(origin.numbers, f" ({self.points[index]})")
            yield from self._replicates(origin, f"data from {origin.generating.name} at {place}")

    def origins(self, seed: int) -> Iterator[tuple[int, Origin]]:
        """Each generating model at each point, with the point's index."""
        seen = Counter[tuple]()
        for index, point in enumerate(self.points):
            for generating, row in zip(self.generating, self.numbers[index].tolist(), strict=True):
                numbers = {
                    key: number
                    for key, number in sorted(zip(self.keys, row, strict=True))
                    if key in point.values and number == number
                }
                identity = generating.name, *numbers.items()
                yield index, Origin(generating, numbers, seen[identity], seed)
                seen[identity] += 1

    def typical_data(self) -> Dataset:
        """A data set from the middle of the grid."""
        _, origin = next(islice(self.origins(0), self.n_points // 2 * len(self.generating), None))
        design = self.design_of(origin)
        experiment = None if self.settings.exact else design.of_replicate(1)
        return make_data(origin, self.treatments[0], 1, experiment, design.overall)[0].dataset

    def forecast(self) -> float:
        dataset = self.typical_data()
        each = [
            seconds_to_fit(model, dataset, treatment.settings, treatment.from_truth)
            for treatment in self.treatments
            for model in treatment.models.values()
        ]
        return self.n_fits * sum(each) / len(each)

    def design_of(self, origin: Origin) -> SweptDesign:
        return self.experiments[origin.numbers.get(TRIALS)]

    def columns(self, index: int, generating: Generating) -> dict[str, Any]:
        """What a table says of this generating model at this point."""
        row = self.numbers[index, self.generating.index(generating)].tolist()
        numbers = dict(zip(self.keys, row, strict=True))
        return {"point": index + 1, **numbers, "generating": generating.name}

    def _replicates(self, origin: Origin, data: str) -> Iterator[Job]:
        experiments, exact = self.design_of(origin), self.settings.exact
        for replicate in range(1, self.settings.replicates + 1):
            experiment = None if exact else experiments.of_replicate(replicate)
            overall = experiments.overall if replicate == 1 else None
            which = data if exact else f"{data}, replicate {replicate}"
            for treatment in self.treatments:
                label = f"The fit of {' and '.join(treatment.models)} to {which}"
                arguments = origin, treatment, replicate, experiment, overall
                yield Job(run_replicate, *arguments, label=label)
