"""Stimulus coding: which of the two responses is right on each trial."""

from collections.abc import Iterator

import numpy as np

from ddmlab.data.factors import Factor
from ddmlab.data.rows import Rows
from ddmlab.data.settings import DataSettings
from ddmlab.data.table import RawTable
from ddmlab.errors import UserError, located
from ddmlab.language.labels import PLACEHOLDERS, fold, is_numeric, value_key

SIDE, OTHER_NAME = "side", "stimulus_side"
_NEAR_CHANCE = 0.55


def with_side(table: RawTable, settings: DataSettings) -> tuple[RawTable, str | None]:
    """The table with a column that is +1 where the upper response is right, and its name."""
    if settings.stimulus is None:
        return table, None
    with located("stimulus"):
        formula = table.parse(settings.stimulus)
        if fold(formula.text) == fold(settings.response) or not formula.names:
            raise UserError("Name the column that says which response is right on each trial.")
        stimulus = Factor.of(table.evaluate(formula))
    upper = value_key(settings.upper)
    signs = [1 if value_key(level) == upper else -1 for level in stimulus.levels]
    side = np.array([*signs, np.nan])[stimulus.codes]
    is_taken = SIDE in table.origins and SIDE not in formula.names
    if is_taken and is_numeric(own := table.cells(SIDE)):
        is_taken = not np.array_equal(own, side, equal_nan=True)
    name = OTHER_NAME if is_taken else SIDE
    # It has no origins, since it may well be worked out from the choice and its accuracy.
    return table.with_cells(name, side), name


def check_stimuli(table: RawTable, rows: Rows) -> None:
    """Stop at a stimulus that is neither response. `table` is as it was before `with_side`."""
    settings, used = rows.settings, rows.ledger.used
    if settings.stimulus is None:
        return
    stimulus = Factor.of(table.evaluate(table.parse(settings.stimulus)))
    counts = np.bincount(stimulus.codes[used] + 1, minlength=len(stimulus.levels) + 1)[1:]
    keys = {code: value_key(stimulus.levels[code]) for code in np.flatnonzero(counts).tolist()}
    upper = value_key(settings.upper)
    given = np.unique(rows.response.codes[used & (rows.response.codes >= 0)])
    responses = {value_key(x) for x in (*rows.response.levels[given], settings.lower)} - {None}
    # The lower response may never be given, or be blank because it is withheld.
    is_nameless = responses - PLACEHOLDERS <= {upper} and upper in keys.values()
    others = sorted((code for code in keys if keys[code] != upper), key=lambda code: -counts[code])
    for code in others[is_nameless:]:
        if keys[code] not in responses:
            raise UserError(
                f"The stimulus `{stimulus.levels[code]}` is neither of the responses. Give it in "
                f"their labels, as in `where(S == 'L', 'left', 'right')`, where the upper one is "
                f"`{settings.upper}`. Drop trials that have no right answer with `keep`.",
                ("stimulus",),
                table.place(int((used & (stimulus.codes == code)).argmax())),
            )


def stimulus_notes(rows: Rows) -> Iterator[str]:
    if rows.side is None:
        return
    if rows.side != SIDE:
        yield f"The data have their own `{SIDE}`, so the stimulus's is called `{rows.side}`."
    side = rows.table.cells(rows.side)
    judged = (rows.ledger.used if rows.settings.untimed else rows.responded) & ~np.isnan(side)
    upper = rows.settings.window.responses(rows.outcome[judged]) == 1
    if judged.any() and (share := np.mean(upper == (side[judged] > 0))) < _NEAR_CHANCE:
        yield (
            f"Only {share:.0%} of the responses match the stimulus. With `stimulus`, `response` "
            "must be the choice that was made, and not its accuracy."
        )
