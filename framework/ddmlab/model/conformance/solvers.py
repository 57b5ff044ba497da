"""What a solver must do before it can take its turn among the others."""

from typing import Any

import numpy as np

from ddmlab.errors import UserError
from ddmlab.interfaces.plugin import Plugin
from ddmlab.interfaces.solver import Problems, Processes


def says_what_it_supports(plugin: Plugin, options: dict[str, Any]) -> None:
    if not isinstance(plugin.cls.priority, int | float):
        raise UserError(f"{plugin} has a `priority` that is no number. Write `priority = 0`.")
    for height in (None, lambda t, _: 1 / (1 + t)):
        with plugin.blamed():
            answer = plugin.build(options).supports(_one_problem(height))
        if not isinstance(answer, bool | np.bool_):
            raise UserError(f"{plugin} returns {answer!r} from `supports`. Return True or False.")


def _one_problem(height: Any) -> Problems:
    first = np.zeros(1, np.intp)
    processes = Processes(
        initial_height=np.ones(1),
        height=height,
        course=None,
        leak=np.zeros(1),
        start_range=np.zeros((1, 2)),
        starts=lambda _: (np.zeros((1, 1)), np.ones((1, 1))),
        leaders=first,
        leader=first,
    )
    return Problems(processes, first, np.ones((1, 1)), np.ones((1, 1)), np.zeros(1))
