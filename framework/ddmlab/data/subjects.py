"""Whose each row is."""

import numpy as np

from ddmlab.data.factors import Factor, combine
from ddmlab.data.ledger import Ledger
from ddmlab.data.settings import DataSettings
from ddmlab.data.table import RawTable
from ddmlab.errors import located


def open_ledger(table: RawTable, settings: DataSettings) -> tuple[Ledger, list[str | None]]:
    """A ledger that knows each row's subject, and the group of each subject."""
    names = settings.subject_columns
    with located("subject"):
        factors = [_subjects_by(name, table) for name in names]
    if settings.group is not None:
        with located("group"):
            factors.insert(0, table.factor(table.find(settings.group)))
    known = np.ones(len(table), bool)
    for factor in factors:
        known &= factor.codes >= 0
    subject, levels = combine(factors, known)
    if not known.all():
        subject, of_known = np.full(len(table), -1), subject
        subject[known] = of_known

    parts = [tuple(map(str, each)) for each in zip(*levels, strict=True)] or [("all",)]
    groups: list[str | None] = [each[0] if settings.group else None for each in parts]
    if settings.group and names and len({each[1:] for each in parts}) == len(parts):
        parts = [each[1:] for each in parts]
    ledger = Ledger([" ".join(each) for each in parts], subject, np.zeros(len(table), np.int16))
    return ledger.noting(*map(_twins_note, factors if names else ())), groups


def _subjects_by(name: str, table: RawTable) -> Factor:
    if name == "file" and table.paths:
        return table.file_factor()
    return table.subjects(table.find(name))


def _twins_note(factor: Factor) -> str | None:
    if not (twins := factor.twins):
        return None
    return (
        f"`{twins[0]}` and `{twins[1]}` are kept apart. If they are one subject, spell them alike."
    )
