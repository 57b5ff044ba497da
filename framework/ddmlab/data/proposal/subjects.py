"""Which column tells the subjects apart."""

import re
from typing import Any

import numpy as np

from ddmlab.data import roles
from ddmlab.data.people import (
    count_runs,
    differs_as_people_do,
    is_named_for_people,
    run_numbers,
    shares_numbers,
)
from ddmlab.data.proposal.columns import Column, crossed, determines, without_copies
from ddmlab.data.proposal.draft import Draft, Option
from ddmlab.data.read.patterns import NAMED_PART

_QUESTION = "Which column tells the subjects apart?"
_SHORTEST_RUN = 15  # trials of one person
_NUMBERED_PERSON = r"^(s|p|sub\w*|participant|pp|vp|id)( \w)? \d+$"  # a label such as `P01`
_NUMBERED_VISIT = r"^(run|block|ses|session) \d+$"
_VISIT = r"\b(id|sess\w*|date)\b"  # online, each visit is another person's
_CODE = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w-]{6,}")  # as recruiting sites give out


def choose(draft: Draft) -> None:
    rows = draft.timed
    complete = [x for x in draft.other_columns if x.filled[rows].mean() > 0.9]
    named = [x for x in complete if is_named_for_people(x.name, x.codes[rows])]
    named.sort(key=lambda x: (not x.hints(roles.PERSON), -x.filled[rows].mean()))
    if len(draft.table.paths) > 1 and all(x.count_levels(rows) == 1 for x in named):
        files = draft.table.file_factor()
        complete.append(Column("file", files.codes, files.levels))
    if several := without_copies([x for x in named if x.count_levels(rows) > 1], rows):
        rivals, is_clear = several, len(several) == 1
    elif named and len(draft.table.paths) == 1 and named[0].hints(roles.PERSON):
        rivals, is_clear = named, True
    else:
        rivals = [x for x in complete if _could_be_people(x, draft)]
        rivals.sort(key=lambda x: not _is_clearly_people(x, draft))
        rivals = without_copies(rivals, rows)
        is_clear = sum(_is_clearly_people(x, draft) for x in rivals) == 1 and all(
            determines(rivals[0].codes[rows], x.codes[rows]) or x.name == "file" for x in rivals
        )
    if not rivals:
        draft.subject = np.zeros(len(rows), np.intp)
        return
    options = [Option({"subject": x.name}, x.examples(rows), x) for x in rivals]
    options.append(Option({"subject": None}, "the trials are all one person's"))
    column = draft.proposal.settle("subject", _QUESTION, options, is_clear)
    draft.subject = column.codes + 1 if column else np.zeros(len(rows), np.intp)
    if column and "subject" in draft.proposal.keys:
        _choose_group(draft, column, complete)
    elif not column and any(x.hints(*roles.ANY_PERSON) for x in rivals):
        draft.proposal.write({"allow": ["pooled_subjects"]})


def _could_be_people(column: Column, draft: Draft) -> bool:
    """People come one after another, each in a long run of trials, or one for each session."""
    rows = draft.timed
    levels, runs = column.count_levels(rows), count_runs(column.codes[rows])
    if levels < 2 or column.labels_hint(roles.CAUTION, roles.MANIPULATION):
        return False
    if _is_in_path(column, draft):
        return not (column.hints(roles.SEQUENCE) or column.labels_hint(_NUMBERED_VISIT))
    is_counter = column.hints(roles.SEQUENCE, roles.SUMMARY) and not column.hints(_VISIT)
    is_design = column.hints(roles.MANIPULATION, roles.PRACTICE) or (column.numbers < 0).any()
    is_sorted_by = levels < 3 and (column.hints(roles.ROW_KIND) or roles.names_outcome(column.name))
    if is_counter or is_design or is_sorted_by:
        return False
    return runs <= 2 * levels and column.mean_run(rows) >= _SHORTEST_RUN


def _is_clearly_people(column: Column, draft: Draft) -> bool:
    if column.labels_hint(_NUMBERED_PERSON):
        return True
    if _is_in_path(column, draft):
        return column.labels_hint(r"^\d+$", r"\b(sub\w*|participant) \d+$")
    if column.hints(r"id$") and all(_CODE.fullmatch(str(x)) for x in column.levels):
        return not column.hints(roles.SEQUENCE)
    return differs_as_people_do(column.name, column.codes[draft.timed], draft.rt[draft.timed])


def _is_in_path(column: Column, draft: Draft) -> bool:
    return column.name in ("file", *NAMED_PART.findall(draft.proposal.keys["file"]))


def _choose_group(draft: Draft, subject: Column, columns: list[Column]) -> None:
    """A group of subjects. Where their numbers start again in each, two people share a number."""
    rows = draft.timed
    people = subject.codes[rows]
    for column in columns:
        if shares_numbers(column.name, column.codes[rows], people):
            known = rows & column.filled
            is_clear = determines(run_numbers(subject.codes[known]), column.codes[known])
            _settle_group(draft, subject, column, is_clear, {"allow": ["pooled_subjects"]})
            return
    for column in columns:
        codes, levels = column.codes[rows], column.count_levels(rows)
        if not 1 < levels <= subject.count_levels(rows) or not column.filled[rows].all():
            continue
        if determines(people, codes):
            is_clear = column.hints(f"^{roles.GROUP}$") and not determines(codes, people)
            is_doubtful = False
        else:  # one table was put under another, and nothing says that they are conditions
            is_design = column.hints(roles.SEQUENCE, roles.MANIPULATION)
            is_design |= column.labels_hint(roles.MANIPULATION, roles.CAUTION, _NUMBERED_VISIT)
            is_clear, is_doubtful = False, count_runs(codes) == levels and not is_design
        if is_clear or is_doubtful:
            _settle_group(draft, subject, column, is_clear, {})
            return


def _settle_group(
    draft: Draft, subject: Column, column: Column, is_clear: bool, if_same: dict[str, Any]
) -> None:
    options = [
        Option({"group": column.name}, "they are different people", True),
        Option({"group": None} | if_same, "they are the same person"),
    ]
    text = f"One `{subject.name}` comes with more than one `{column.name}`. Who are they?"
    if draft.proposal.settle("group", text, options, is_clear):
        draft.subject = crossed(subject.codes, column.codes)
