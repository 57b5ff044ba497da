"""The questions of a new study: asked at a terminal, or else listed for its user to fill in."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import click

from ddmlab.language.document import OPEN
from ddmlab.language.yaml_text import dump
from ddmlab.report.words import printable

if TYPE_CHECKING:
    from ddmlab.data.proposal import Option, Question


def ask_at_terminal(question: Question) -> Option | None:
    click.echo(printable(question.text))
    for number, line in enumerate(option_lines(question), 1):
        click.echo(f"{number:>3}  {line}")
    click.echo("  0  leave it open, to fill in later")
    number = click.prompt("Number", type=click.IntRange(0, len(question.options)))
    click.echo()
    return question.options[number - 1] if number else None


def open_lines(questions: Sequence[Question]) -> Iterator[str]:
    yield f"The data do not settle everything. Replace each {OPEN} in the study:"
    for question in questions:
        yield f"  {question.key}: {question.text}"
        yield from (f"    {line}" for line in option_lines(question))


def option_lines(question: Question) -> list[str]:
    """What each option would write, and what speaks for it."""
    written = [
        ", ".join(f"{key}: {as_yaml(value)}" for key, value in option.keys.items())
        for option in question.options
    ]
    width = max(map(len, written), default=0)
    lines = [
        printable(f"{keys:{width}}  ({x.remark})" if x.remark and width else keys or x.remark)
        for keys, x in zip(written, question.options, strict=True)
    ]
    return lines or ["No column looks like it. Check that the file has a row for each trial."]


def as_yaml(value: Any) -> str:
    return dump([value], one_line=True).strip()[1:-1]
