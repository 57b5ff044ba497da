"""People who are fitted as one. Their mixture looks like a collapsing bound."""

from collections.abc import Collection, Mapping

from ddmlab.data import roles
from ddmlab.data.factors import Factor, renumber
from ddmlab.data.people import (
    comes_in_runs,
    differs_as_people_do,
    is_named_for_people,
    shares_numbers,
    splits,
)
from ddmlab.data.rows import Rows
from ddmlab.errors import UserError


def check_apart(rows: Rows, factors: Mapping[str, Factor], _: Collection[str]) -> None:
    """Stop if a column that no model uses tells apart people whom `subject` does not."""
    if not rows.responded.any():
        return  # the fit says that there is nothing to fit
    table, given = rows.table, rows.settings.subject_columns
    if given and rows.settings.group is None:
        _check_numbers_not_reused(rows)
    if len(rows.ledger.subjects) > 1 and any(roles.suggests(x, roles.PERSON) for x in given):
        return  # another id may as well be a session's or a stimulus's
    meant = [*factors, *(name for name in given if name != "file")]
    accounted = set().union(*(table.origins[table.find(name)] for name in meant))
    for name, origins in table.origins.items():
        is_hinted = roles.suggests(name, *roles.ANY_PERSON)
        if origins & accounted or (given and not is_hinted):
            continue
        codes = table.codes(name)[rows.responded]
        if codes.min() < 0 or not splits(rows.ledger.subject[rows.responded], codes):
            continue
        if given:
            is_people = comes_in_runs(codes)
        else:
            rt = rows.rt[rows.responded]
            is_people = is_named_for_people(name, codes) or differs_as_people_do(name, codes, rt)
        if is_people:
            raise UserError(
                f"`{name}` tells {len(renumber(codes)[0]):,} people apart, yet their trials would "
                "be fitted together, and a mixture of people looks like a collapsing bound. Set "
                f"`subject: {name}`. For one fit to them all, also set `level: average` under "
                "`fit`.",
                ("data", "subject"),
            )


def _check_numbers_not_reused(rows: Rows) -> None:
    """Where the subjects' numbers start again in each group, two people share one."""
    subject = rows.ledger.subject[rows.responded]
    for name in (x for x in rows.table.names if roles.suggests(x, roles.GROUP)):
        if shares_numbers(name, rows.table.codes(name)[rows.responded], subject):
            raise UserError(
                f"Some subjects come with more than one `{name}`. If people in different groups "
                "share a number, they would be fitted as one, and a mixture of people looks like "
                f"a collapsing bound. Set `group: {name}`, which keeps them apart.",
                ("data", "subject"),
            )
