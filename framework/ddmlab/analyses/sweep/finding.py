"""What a sweep found, as clauses of the finding."""

from collections.abc import Iterator

import pandas as pd

from ddmlab.analyses.compare.tables import PAIR
from ddmlab.analyses.sweep.view import SweepView
from ddmlab.report import words
from ddmlab.report.rows import condition_label, distinct, split
from ddmlab.report.words import MOST_CLAUSES, count, listed, names, percent

_ENOUGH_POWER = 0.8


def of_power(view: SweepView) -> list[str]:
    power, clauses = view["power"], []
    varying = [key for key in view.grid_keys if power[key].nunique() > 1]
    cases = power.groupby(["generating", "selector", *PAIR], sort=False)
    for (generating, selector, a, b), rows in cases:
        chosen, other = (a, b) if generating == a else (b, a)
        won = rows.assign(share=rows["share"].where(rows["winner"] == chosen, 0))
        points = won.groupby(["point", *varying], dropna=False, as_index=False)["share"].sum()
        shares, needed = points["share"], _trials_needed(points, varying)
        span = words.span(shares)
        clauses.append(
            f"{view.plugin_label(selector)} chose `{chosen}` over `{other}` in "
            f"{f'at least {percent(_ENOUGH_POWER)}' if needed else span} of the data sets "
            f"simulated from `{generating}`{needed}"
        )
    if len(view.points) > 1:
        clauses[0] = f"across {count(len(view.points), 'grid point')}, {clauses[0]}"
    return words.shortened(clauses, "result")


def _trials_needed(points: pd.DataFrame, varying: list[str]) -> str:
    """The fewest trials that gave enough power, at each value of the grid's other keys."""
    enough = points[points["share"] >= _ENOUGH_POWER]
    if "trials" not in varying or enough.empty:
        return ""
    others = [key for key in varying if key != "trials"]
    counts: list[str] = []
    for _, rows in split(enough, others):
        where = f" at {condition_label(rows[others].iloc[0].to_dict())}" if others else ""
        unit = "" if counts else " trials per condition"
        counts.append(f"{rows['trials'].min():,.0f}{unit}{where}")
    return f", given {listed(counts, MOST_CLAUSES, last='or')}"


def of_misses(view: SweepView) -> list[str]:
    misses, points = view["misses"], len(view.points)
    generating = distinct(misses, "generating")
    if len(generating) == 1 and misses["model"].nunique() <= 2:
        by_model = misses.groupby("model", sort=False)
        clauses = [_recovery_of(view, f"`{name}`", rows) for name, rows in by_model]
    else:
        clauses = list(_worst_cases(view, misses))
    is_exact = view.setting("sweep", "data") == "exact"
    data = "exact predictions of" if is_exact else "data simulated from"
    source = names(generating) if len(generating) == 1 else count(len(generating), "model")
    where = f" at {count(points, 'grid point')}" if points > 1 else ""
    clauses[0] = f"in fits to {data} {source}{where}, {clauses[0]}"
    return clauses


def _worst_cases(view: SweepView, misses: pd.DataFrame) -> Iterator[str]:
    """Which of many models matters, since a sum over them all would hide it."""
    varying = [key for key in ("model", "generating") if misses[key].nunique() > 1]
    cases = misses.assign(
        name=[" fitted to ".join(f"`{x}`" for x in own) for own in misses[varying].to_numpy()]
    )
    totals = cases.groupby("name", sort=False)[["misses", "points"]].sum()
    shares = (totals["misses"] / totals["points"]).dropna()
    shares = shares.sort_values(ascending=False, kind="stable")
    if not shares.any():
        yield _recovery_of(view, "every fitted model", misses)
        return
    worst, others = shares.index[0], shares.iloc[1:]
    yield (
        f"{worst} {'does worst' if 'model' in varying else 'misleads the fit most'}: "
        f"{percent(shares[worst])} of the {view.estimate}s are over {view.tolerance} from the truth"
    )
    own = cases[(cases["name"] == worst) & (cases["misses"] > 0)].nlargest(3, "misses")
    counts = (
        f"`{x.parameter}` (at {x.misses:,} of {count(x.points, 'point')})" for x in own.itertuples()
    )
    yield f"there the fit most often misses {listed(counts)}"
    if len(missed := others[others > 0]):
        yield f"next come {listed((f'{name} ({percent(x)})' for name, x in missed.items()), 4)}"
    if len(kept := others[others == 0]):
        yield f"nothing is missed with {listed(kept.index, 4, 'or')}"


def _recovery_of(view: SweepView, who: str, misses: pd.DataFrame) -> str:
    totals = misses.groupby("parameter", sort=False)[["misses", "points"]].sum()
    totals = totals[totals["points"] > 0].sort_values("points", ascending=False, kind="stable")
    if totals.empty:
        return f"no estimate of {who} has a true value to be judged by"
    missed, kept = totals[totals["misses"] > 0], totals[totals["misses"] == 0]
    estimates = f"the {view.estimate}s of {who}"
    if missed.empty:
        return f"{estimates} were within {view.tolerance} of the truth for {names(kept.index)}"
    which, never = names(missed.index), "but not"
    if totals["points"].max() > 1:
        is_new = missed["points"].diff() != 0
        out_of = missed["points"].map(" of {:,} cases".format).where(is_new, "")
        parts = (f"`{name}` in {n:,}{out_of[name]}" for name, n in missed["misses"].items())
        which, never = listed(parts), "and never"
    rest = f", {never} for {names(kept.index, last='or')}" if len(kept) else ""
    return f"{estimates} were over {view.tolerance} from the truth for {which}{rest}"
