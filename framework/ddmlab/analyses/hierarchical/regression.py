"""What the population's means depend on: the subjects' groups, and any predictors."""

from collections.abc import Iterator, Mapping, Sequence

import attrs
import numpy as np

from ddmlab.analyses.hierarchical.coordinates import Coordinates
from ddmlab.analyses.hierarchical.priors import Prior
from ddmlab.analyses.hierarchical.sampler.population import Hierarchy
from ddmlab.data import Trials
from ddmlab.data.sample import Sample, level_array
from ddmlab.errors import UserError
from ddmlab.language.labels import natural_order


@attrs.frozen(eq=False)
class Regressor:
    """A numeric column, or one level of a text column against its first."""

    name: str
    scores: np.ndarray
    """Each subject's distance from the mean, in SDs."""
    sd: float


@attrs.frozen(eq=False)
class Regression:
    hierarchy: Hierarchy
    groups: dict[str, np.ndarray]
    """For each group, what the coefficients are multiplied by to give its mean."""
    slopes: dict[int, Regressor]
    """By coefficient."""


def read_predictors(
    trials: Trials, samples: Mapping[str, Sample], columns: Sequence[str]
) -> list[Regressor]:
    predictors = [each for column in columns for each in _of_column(trials, samples, column)]
    groups = [sample.group for sample in samples.values()]
    known = [[group == each for each in groups] for group in dict.fromkeys(groups)]
    design = np.array([*known, *(each.scores for each in predictors)], float)
    if np.linalg.matrix_rank(design) < len(design):
        raise UserError(
            "One of these follows wholly from the others or from the groups, so their effects "
            "cannot be told apart. Remove it."
        )
    return predictors


def _of_column(trials: Trials, samples: Mapping[str, Sample], column: str) -> list[Regressor]:
    cells = level_array([_own_value(trials, column, *each) for each in samples.items()])
    levels = sorted(set(cells.tolist()), key=natural_order)
    if len(levels) == 1:
        raise UserError(f"`{column}` is {levels[0]} for every subject. Remove it.")
    if cells.dtype != object:
        return [_standardised(column, cells)]
    if len(levels) > len(cells) / 2:
        raise UserError(
            f"`{column}` has text such as `{levels[-1]}`, and {len(levels)} levels for "
            f"{len(cells)} subjects. Give a column of numbers, or one with fewer levels."
        )
    return [_standardised(f"{column}: {x} - {levels[0]}", cells == x) for x in levels[1:]]


def _own_value(trials: Trials, column: str, subject: str, sample: Sample) -> object:
    values = trials.values_in(sample, column)
    if not values:
        raise UserError(
            f"Subject {subject} has no `{column}`. Fill it in, or leave them out with `keep`."
        )
    if len(values) > 1:
        raise UserError(
            f"`{column}` changes within subject {subject}, from {values[0]} to {values[1]}. A "
            "predictor has one value for each subject. For an effect within subjects, use the "
            f"column in the model, as in `a: a0 + b * {column}`."
        )
    return values[0]


def _standardised(name: str, values: np.ndarray) -> Regressor:
    return Regressor(name, (values - values.mean()) / values.std(), float(values.std()))


def regression_of(
    coordinates: Coordinates,
    priors: Sequence[Prior],
    groups: Sequence[str],
    predictors: Mapping[str, Sequence[Regressor]],
    is_correlated: bool,
) -> Regression:
    """`groups` has each subject's, and `predictors` are by parameter."""
    members = {x: np.equal(groups, x) for x in sorted(set(groups), key=natural_order)}

    def terms() -> Iterator[tuple[int, np.ndarray, float, float, Regressor | None]]:
        for i, (coordinate, prior) in enumerate(zip(coordinates.each, priors, strict=True)):
            for own in [np.ones(len(groups))] if coordinate.is_shared else members.values():
                yield i, own, prior.centre, prior.spread, None
            for predictor in predictors.get(coordinate.name, ()):
                yield i, predictor.scores, 0, prior.sd, predictor

    coordinate, columns, centre, spread, slopes = zip(*terms(), strict=True)
    design = np.array(columns, float).T
    sd_scale = np.array([prior.sd for prior in priors[: coordinates.own]], float)
    normals = np.array(centre, float), np.array(spread, float)
    is_intercept = np.array([each is None for each in slopes])
    return Regression(
        Hierarchy(design, np.array(coordinate), *normals, sd_scale, is_correlated),
        {group: design[own][0] * is_intercept for group, own in members.items()},
        {k: predictor for k, predictor in enumerate(slopes) if predictor},
    )
