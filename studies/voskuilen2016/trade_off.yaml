# Figure 10 of Voskuilen, Ratcliff and Smith (2016): `kappa` is held 0.25 from its true value, and only
# `a` and `t_half` may make up for it. The trials are SIMULATED from that figure's bound, and the other
# values of row 5C of their Table 2. The fits take those values as known, so they suit no other data.
title: Can other parameters make up for a wrong amount of collapse?

design:
  factors: {coherence: [5, 10, 15, 25, 35, 50]}
  trials: 4000                                # enough for the curves to show the trade-off, not noise

models:
  figure_10:
    noise: 0.1
    bound: hyperbolic
    parameters:
      {a: 0.15, kappa: 0.55, t_half: 0.48, eta: 0.09, sz: 0.07, ter: 0.30, st: 0.17,
       v: {by: coherence, value: {5: 0.04, 10: 0.07, 15: 0.11, 25: 0.19, 35: 0.24, 50: 0.32}}}
  true_kappa: {extends: figure_10, parameters: {a: free, t_half: free}}
  low_kappa: {extends: true_kappa, parameters: {kappa: 0.3}}
  high_kappa: {extends: true_kappa, parameters: {kappa: 0.8}}

simulate: {model: figure_10}
fit: {objective: g2}
