"""Choosing between fitted models."""

from ddmlab.analyses.compare.judging import compare, compare_all, verdicts
from ddmlab.analyses.compare.settings import (
    CompareSettings,
    SelectorChoice,
    check_comparison,
    count_fits,
    resolved,
    selectors_for,
)

__all__ = [
    "CompareSettings",
    "SelectorChoice",
    "check_comparison",
    "compare",
    "compare_all",
    "count_fits",
    "resolved",
    "selectors_for",
    "verdicts",
]
