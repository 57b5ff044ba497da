"""Whether a column tells people apart."""

import numpy as np

from ddmlab.data import roles
from ddmlab.data.factors import renumber

_FEWEST_TRIALS = 5  # per person, on average; an `id` with fewer numbers the rows
_FEWEST_UNNAMED = 6  # people; fewer could as well be conditions


def count_runs(codes: np.ndarray) -> int:
    """The number of unbroken stretches of rows that share a value."""
    return 1 + int(np.count_nonzero(codes[1:] != codes[:-1]))


def run_numbers(codes: np.ndarray) -> np.ndarray:
    """Which of those stretches each row is in, from 0."""
    return np.append(0, np.cumsum(codes[1:] != codes[:-1]))


def comes_in_runs(codes: np.ndarray) -> bool:
    return 2 * _FEWEST_TRIALS * count_runs(codes) <= len(codes)


def is_named_for_people(name: str, codes: np.ndarray) -> bool:
    """A name such as `id` or `animal` could be a stimulus's, so it must also come in long runs."""
    if roles.suggests(name, roles.PERSON):
        return _FEWEST_TRIALS * len(renumber(codes)[0]) <= len(codes)
    return comes_in_runs(codes) and roles.suggests(name, roles.MAYBE_PERSON)


def differs_as_people_do(name: str, codes: np.ndarray, rt: np.ndarray) -> bool:
    """Whether each value has one long run of trials, and the runs differ in speed erratically.

    Blocks and graded conditions come in runs too, but each is much like the one before.
    """
    runs = count_runs(codes)
    if not _FEWEST_UNNAMED <= runs <= len(codes) / 20 or len(renumber(codes)[0]) < runs:
        return False
    if roles.suggests(name, roles.SEQUENCE, roles.MANIPULATION):
        return False
    run, speed = run_numbers(codes), np.log(rt)
    sizes = np.bincount(run)
    means = np.bincount(run, speed) / sizes
    within = np.var(speed - means[run])
    is_large = means.var() > within * max(0.05, 6 * np.mean(1 / sizes))
    return bool(is_large and np.mean(np.diff(means) ** 2) > means.var())


def shares_numbers(name: str, codes: np.ndarray, subject: np.ndarray) -> bool:
    """Whether this is a column of groups, in more than one of which some subject is."""
    codes, subject = codes[codes >= 0], subject[codes >= 0]
    is_group = roles.suggests(name, f"^{roles.GROUP}$") and comes_in_runs(codes)
    return is_group and splits(subject, codes)


def splits(subject: np.ndarray, codes: np.ndarray) -> bool:
    """Whether any subject has more than one of the codes."""
    return len(renumber(subject * (codes.max() + 1) + codes)[0]) > len(renumber(subject)[0])
