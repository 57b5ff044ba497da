"""The parts of the page that hold figures and tables."""

from enum import Enum

import attrs


class Section(Enum):
    """In the order of the page. Each value is a heading."""

    FIT = "The fit"
    COMPARISON = "The comparison of models"
    ESTIMATES = "The estimates"
    PREDICTIONS = "The predictions"


@attrs.frozen(kw_only=True)
class Exhibit:
    """A figure or a table. The first sentence of its caption is its title."""

    section: Section | None = None
    """By default it is that of its chapter."""
    folded: bool = False
    """If so, only its title shows until the reader opens it."""
