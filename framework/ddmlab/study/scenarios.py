"""Scenarios: which changes they may make, and where their mistakes lie."""

from ddmlab.errors import UserError
from ddmlab.language.labels import BASE
from ddmlab.language.merging import Content, depth_written

_FOR_THE_WHOLE_STUDY = ("title", "plugins", "scenarios")


def check_changes(name: str, changes: Content) -> None:
    if name == BASE:
        message = f"`{BASE}` stands for the study as written. Choose another name."
        raise UserError(message, ("scenarios", name))
    for key in _FOR_THE_WHOLE_STUDY:
        if key in changes:
            message = f"A scenario cannot change `{key}`. Move it to the top level."
            raise UserError(message, ("scenarios", name, key))


def trace_scenario(error: UserError, name: str, content: Content, changes: Content) -> None:
    """Place a mistake in the scenario that wrote it, or else say under which one it arises."""
    if depth_written(changes, error.at) >= depth_written(content, error.at):
        error.at = ("scenarios", name, *error.at)
    else:
        error.message += f" (This arises under the scenario `{name}`.)"
