"""python -m benchmarks.kernels, which needs no peers. Run it on two builds to compare them."""

import sys
import timeit
from contextlib import ExitStack
from functools import partial
from importlib.machinery import ExtensionFileLoader
from typing import Any
from unittest.mock import patch

import ddmlab
from benchmarks.workload import COLLAPSING, FIXED, LEAKY, PULSED

_WORK = {
    "one G2, collapsing": (COLLAPSING, "g2"),
    "one G2, fixed": (FIXED, "g2"),
    "one G2 with a leak": (LEAKY, "g2"),
    "one G2 with a drift in time": (PULSED, "g2"),
    "likelihood, collapsing": (COLLAPSING, "likelihood"),
    "likelihood, fixed": (FIXED, "likelihood"),
}
_CALLS = 2000


def least_microseconds(call: partial) -> float:
    """Of single calls, by the wall clock, as Windows counts CPU time in steps of 16 ms."""
    return 1e6 * min(timeit.repeat(call, number=1, repeat=_CALLS))


def kernel_calls(work: partial) -> list[partial]:
    """The calls of compiled functions that the work makes, ready to be made again."""
    calls = []

    def recorded(function: Any, *arguments: Any, **keys: Any) -> Any:
        calls.append(partial(function, *arguments, **keys))
        return calls[-1]()

    work()  # which imports its kernels
    with ExitStack() as patches:
        for name, module in list(sys.modules.items()):
            if name.startswith("ddmlab") and isinstance(module.__loader__, ExtensionFileLoader):
                for key, value in vars(module).items():
                    if "cython_function" in type(value).__name__:
                        patches.enter_context(patch.object(module, key, partial(recorded, value)))
        work()
    return calls


if __name__ == "__main__":
    print(f"{'microseconds':28} kernels   whole")
    for name, (workload, objective) in _WORK.items():
        loss = ddmlab.objective(workload.model(free=True), workload.trials(each=1000), objective)
        whole = partial(loss, workload.truth(loss.names))
        kernels = sum(map(least_microseconds, kernel_calls(whole)))
        print(f"{name:28}{kernels:8.1f}{least_microseconds(whole):8.1f}")
