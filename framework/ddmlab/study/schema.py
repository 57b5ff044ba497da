"""The sections of a study, and the keys of those that no other step owns."""

import math
from collections.abc import Mapping
from typing import Any, Self

import attrs
import numpy as np

from ddmlab import limits
from ddmlab.analyses.compare import CompareSettings
from ddmlab.analyses.sweep import SweepSettings
from ddmlab.data import DataSettings
from ddmlab.errors import UserError
from ddmlab.fitting.settings import FitSettings
from ddmlab.language.structuring import structure
from ddmlab.model.engine.simulation import Design


@attrs.frozen
class TimeSteps:
    """Evenly spaced times, in seconds, with both ends included."""

    stop: float
    step: float
    start: float = 0.0

    def __attrs_post_init__(self) -> None:
        if not 0 <= self.start < self.stop < math.inf:
            raise UserError("Give a time in seconds that comes after `start`.", ("stop",))
        if not (self.stop - self.start) / limits.DISTRIBUTION_ROWS < self.step < math.inf:
            raise UserError("Give a longer step, in seconds, such as 0.01.", ("step",))

    @property
    def times(self) -> np.ndarray:
        count = int((self.stop - self.start) / self.step + 1e-9) + 1
        return self.start + self.step * np.arange(count)


@attrs.frozen
class PredictSection:
    models: tuple[str, ...] | None = None
    times: tuple[float, ...] | TimeSteps | None = None

    def __attrs_post_init__(self) -> None:
        if isinstance(self.times, tuple) and not min(self.times, default=-1) >= 0:
            raise UserError("List at least one time, in seconds from 0.", ("times",))


@attrs.frozen
class SimulateSection:
    model: str | None = None


@attrs.frozen
class FitSection(FitSettings):
    models: tuple[str, ...] | None = None

    @property
    def settings(self) -> FitSettings:
        """The keys that hold for every fit. A stored fit does not depend on the list of models."""
        keys = attrs.asdict(self, recurse=False)
        del keys["models"]
        return FitSettings(**keys)


@attrs.frozen
class Sections:
    """A study as written. A section that is absent is None."""

    title: str | None = None
    seed: int = 0
    plugins: tuple[str, ...] | None = None
    data: DataSettings | None = None
    design: Design | None = None
    models: dict[str, dict[str, Any]] = attrs.field(factory=dict)
    predict: PredictSection | None = None
    simulate: SimulateSection | None = None
    fit: FitSection | None = None
    compare: CompareSettings | None = None
    sweep: SweepSettings | None = None
    scenarios: dict[str, dict[str, Any]] = attrs.field(factory=dict)

    @classmethod
    def read(cls, content: Mapping[Any, Any]) -> Self:
        """A heading with nothing under it asks for the section's defaults."""
        bare = [key for key in _HEADINGS if key in content and content[key] is None]
        return structure(cls, {**content, **{key: {} for key in bare}})

    def __attrs_post_init__(self) -> None:
        for key, most in (("models", limits.MODELS), ("scenarios", limits.SCENARIOS)):
            names = getattr(self, key)
            if len(names) > most:
                raise UserError(f"A study may have {most} {key}. Split it into several.", (key,))
            if not all(name.strip() for name in names):
                raise UserError("One of these has a blank name. Give it a name.", (key,))


_HEADINGS = ("data", "design", "predict", "simulate", "fit", "compare", "sweep")
