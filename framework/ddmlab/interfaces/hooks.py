"""The hooks through which plugins offer their classes, each under its name in studies."""

from typing import Any

import pluggy

hookspec = pluggy.HookspecMarker("ddmlab")
hookimpl = pluggy.HookimplMarker("ddmlab")


@hookspec
def ddmlab_bounds() -> Any:
    """Return a dict of names to subclasses of `ddmlab.Bound`."""


@hookspec
def ddmlab_distributions() -> Any:
    """Return a dict of names to subclasses of `ddmlab.VariabilityDistribution`."""


@hookspec
def ddmlab_solvers() -> Any:
    """Return a dict of names to subclasses of `ddmlab.Solver`."""


@hookspec
def ddmlab_selectors() -> Any:
    """Return a dict of names to subclasses of `ddmlab.Selector`."""
