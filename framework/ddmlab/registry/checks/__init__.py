"""The quick checks that a model applies to its plugins, and that `ddmlab.testing` builds on."""

import numpy as np

NOT_FINITE = "Look for a division by 0, an overflow, or a root or log of a negative number."


def described(result: object) -> str:
    """What a plugin returned in place of the array that was wanted."""
    if isinstance(result, np.ndarray) and result.ndim:
        return f"an array of shape {result.shape}"
    if isinstance(result, int | float | np.generic | np.ndarray):
        return "one number"
    return "None" if result is None else f"a {type(result).__name__}"
