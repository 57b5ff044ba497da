"""The models of the simulated people."""

import ddmlab

FREE = {"v": {"by": "coherence"}, "eta": "free", "sz": "free", "st": "free", "lapse": 0}
SIGNED = ddmlab.Model(
    bound="hyperbolic", parameters=FREE | {"kappa": {"range": [-3, 2]}, "t_half": 0.36}
)
