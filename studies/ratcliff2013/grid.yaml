# Ratcliff (2013), Parameter variability and distributional assumptions in the diffusion model,
# Psychological Review 120, 281-292. The standard model is fitted to exact predictions from models
# that each change one shape of across-trial variability, and keep its mean and SD: 672 fits.
title: Do the shapes of across-trial variability matter?
design: {factors: {condition: [1, 2, 3]}}
models:
  standard:
    noise: 0.1
    parameters:                # the grid replaces a, eta, spread and st
      {a: 0.12, eta: 0.08, spread: 0.005, sz: spread, ter: 0.4, st: 0.1,
       v: {by: condition, value: {1: -0.3, 2: 0.1, 3: 0.4}}}
  uniform_drift: {extends: standard, variability: {drift: uniform}}
  beta_drift: {extends: standard, variability: {drift: beta}}
  u_shaped_drift:              # the paper's footnote 1
    {extends: standard, variability: {drift: {name: beta, alpha: 0.5, beta: 0.5}}}
  beta_start: {extends: standard, variability: {start: beta}}
  independent_bounds: {extends: standard, parameters: {sz: 0, sb: spread}}
  normal_nondecision: {extends: standard, variability: {nondecision: normal}}
  exponential_nondecision: {extends: standard, variability: {nondecision: exponential}}
  fitted:
    noise: 0.1
    parameters: {v: {by: condition}, zr: free, eta: free, sz: free, st: free}
fit: {objective: chi2}
sweep:
  grid:                        # the paper's Table 1, in its order: 72 points, then 12
    - {st: [0.1, 0.25], spread: [0.005, a / 4], eta: [0.08, 0.25], a: [0.06, 0.12, 0.3], zr: [0.5, 0.3, 0.7]}
    - {st: [0.1, 0.25], spread: [2 * a / 3], eta: [0.08, 0.25], a: [0.06, 0.12, 0.3], zr: [0.5]}
  generate: [standard, uniform_drift, beta_drift, u_shaped_drift, beta_start, independent_bounds,
             normal_nondecision, exponential_nondecision]
  recover: [fitted]
  data: exact
  start: truth                 # as in the paper
  tolerance: 0.15
