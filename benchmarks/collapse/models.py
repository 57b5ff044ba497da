"""The models that are fitted to the simulated people."""

import ddmlab

SPREADS = {"eta": "free", "sz": "free", "st": "free"}
FIXED = ddmlab.Model(parameters={"v": {"by": "coherence"}, **SPREADS})
SIGNED = ddmlab.Model(
    extends=FIXED,
    bound="hyperbolic",
    parameters={"lapse": 0, "kappa": {"range": [-3, 2]}, "t_half": 0.36},
)
"""Its bounds may rise or fall."""
