# Figure 12 of Voskuilen, Ratcliff and Smith (2016): fixed bounds are fitted to trials SIMULATED from the
# four collapsing models of their Table A.1. We also fit the collapsing model, and let BIC choose.
title: When can fixed bounds mimic a collapse?

design:
  factors: {condition: [1, 2, 3, 4]}
  trials: 4000

models:
  fixed:
    noise: 0.1
    parameters: {v: {by: condition}, eta: free, sz: free, st: free}
  collapsing: {extends: fixed, bound: hyperbolic}
  no_variability:
    noise: 0.1
    bound: hyperbolic
    parameters:                               # the grid gives `kappa` and `t_half`
      {a: 0.12, eta: 0.0001, sz: 0.0001, ter: 0.2, st: 0.01,
       v: {by: condition, value: {1: 0.025, 2: 0.10, 3: 0.15, 4: 0.40}}}
  variability: {extends: no_variability, parameters: {eta: 0.1, sz: 0.01, st: 0.12}}

sweep:
  grid:
    - {kappa: 0.3, t_half: 0.75}              # small and slow
    - {kappa: 0.9, t_half: 0.15}              # large and fast
  generate: [no_variability, variability]
  recover: [fixed, collapsing]
  replicates: 20
  selectors: [bic]
