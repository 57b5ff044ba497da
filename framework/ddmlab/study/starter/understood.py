"""What a new study makes of its data, so that its user can see at a glance whether it is right."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ddmlab.data import read_trials
from ddmlab.language.labels import natural_order
from ddmlab.report.words import first_few, only_if

if TYPE_CHECKING:
    from ddmlab.data.proposal import Proposal

_MOST_LISTED = 6


def understood_lines(proposal: Proposal) -> Iterator[str]:
    keys, conditions = proposal.keys, [*dict.fromkeys(proposal.drift_by + proposal.caution_by)]
    trials = read_trials(**keys).complete(conditions)
    table, account = trials.table, trials.ledger.to_dict()
    sizes = table.groupby("subject").size()
    each = f"{sizes.min():,}" + only_if(sizes.max() > sizes.min(), f" to {sizes.max():,}")
    upper = "correct" if proposal.is_accuracy else f"`{keys['upper']}`"
    levels = {name: sorted(set(table[name]), key=natural_order) for name in conditions}
    facts = {
        "Subjects": f"{len(sizes):,}" + only_if(keys.get("subject"), f", by {keys.get('subject')}"),
        "Trials": f"{len(table):,}" + only_if(len(sizes) > 1, f" ({each} each)"),
        "Conditions": "; ".join(f"{name} ({_listed(levels[name])})" for name in levels) or "none",
        "Response": f"{keys['response']}: {table.response.mean():.1%} {upper}",
        "Times": f"{keys['rt']}: {table.rt.min():.3g} to {table.rt.max():.4g} s, "
        f"median {table.rt.median():.3g} s",
    }
    if keys.get("group"):
        facts["Subjects"] += f", in groups by {keys['group']}"
    if proposal.side:
        right = (table.response == (table[proposal.side] > 0))[table.response.notna()]
        facts["Stimulus"] = f"{keys['stimulus']}: {right.mean():.1%} correct"
    yield from (f"  {name + ':':12}{fact}" for name, fact in facts.items())
    if keys.get("keep"):
        yield f"  Keep:       {keys['keep']}"
    for reason, count in account["dropped"].items():
        yield f"  Left out:   {count:,} of {account['read']:,} rows: {reason}"
    if proposal.unused:
        yield f"  Left out:   columns that might be conditions: {_listed(proposal.unused)}"
    yield from account["notes"]


def _listed(values: list) -> str:
    return first_few(map(str, values), _MOST_LISTED)
