"""A `keep` that removes what the model has to predict."""

from collections.abc import Mapping

import numpy as np

from ddmlab.data.factors import Factor, combine
from ddmlab.data.rows import Rows
from ddmlab.data.sample import LOWER, UPPER, Sample
from ddmlab.errors import UserError

_FEWEST_LOST = 10  # responses; fewer may have been in the removed rows by chance


def check_time_unused(rows: Rows) -> None:
    if rows.origins["keep"] >= rows.origins["rt"]:
        raise UserError(
            "This depends on the response time, and a missing tail looks like a collapsing "
            "bound. Use `rt_range`, which trims the model too. Blank and negative times need "
            "no filter.",
            ("keep",),
        )


def check_timeouts_kept(rows: Rows) -> None:
    if not _uses_response(rows) or (rows.ledger.used & rows.timeout).any():
        return
    if (rows.removed & rows.timeout).any():
        raise UserError(
            "This drops the timeouts that `deadline` counts. Leave them in, or give `rt_range` "
            "in place of `deadline`.",
            ("keep",),
        )


def check_overall(rows: Rows) -> None:
    _check_both_responses_kept(rows, [], 1 if _uses_response(rows) else _FEWEST_LOST)


def check_by_condition(rows: Rows, factors: Mapping[str, Factor], _: Mapping[str, Sample]) -> None:
    _check_both_responses_kept(rows, list(factors.values()), _FEWEST_LOST)


def _uses_response(rows: Rows) -> bool:
    return bool(rows.origins["keep"] & rows.origins["response"])


def _check_both_responses_kept(rows: Rows, factors: list[Factor], fewest: int) -> None:
    """Stop if `keep` left one response in each condition, by removing `fewest` or more others."""
    if not (rows.removed.any() and rows.responded.any()):
        return
    judged = rows.responded | rows.removed_responses
    for factor in factors:
        judged &= factor.codes >= 0
    condition, used = combine(factors, judged)[0], rows.responded[judged]
    cell, size = 3 * condition + rows.outcome[judged], 3 * (condition.max() + 1)
    left, removed = (
        np.bincount(cell[each], minlength=size).reshape(-1, 3)[:, [UPPER, LOWER]]
        for each in (used, ~used)
    )
    lost = removed[(left == 0) & left.any(axis=1, keepdims=True)].sum()
    if lost >= fewest and not left.all(axis=1).any() and 2 * len(left) <= left.sum():
        raise UserError(
            "This drops one of the two responses, and the model needs both, errors included. "
            "Keep trials whatever their response.",
            ("keep",),
        )
