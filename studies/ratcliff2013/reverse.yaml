# The check that Ratcliff (2013, Psychological Review 120, 281-292) names and did not make: models
# with other shapes of variability are fitted to exact predictions of the standard one: 588 fits.
title: Do other shapes of variability recover the standard model's values?
design: {factors: {condition: [1, 2, 3]}}
models:
  standard:
    noise: 0.1
    parameters:                # the grid replaces a, eta, spread and st
      {a: 0.12, eta: 0.08, spread: 0.005, sz: spread, ter: 0.4, st: 0.1,
       v: {by: condition, value: {1: -0.3, 2: 0.1, 3: 0.4}}}
  fitted:                      # what the models below have in common
    noise: 0.1
    parameters: {v: {by: condition}, zr: free, eta: free, sz: free, st: free}
  uniform_drift: {extends: fitted, variability: {drift: uniform}}
  beta_drift: {extends: fitted, variability: {drift: beta}}
  u_shaped_drift: {extends: fitted, variability: {drift: {name: beta, alpha: 0.5, beta: 0.5}}}
  beta_start: {extends: fitted, variability: {start: beta}}
  independent_bounds: {extends: fitted, parameters: {sz: 0, sb: free}}
  normal_nondecision: {extends: fitted, variability: {nondecision: normal}}
  exponential_nondecision: {extends: fitted, variability: {nondecision: exponential}}
fit: {objective: chi2}
sweep:
  grid:                        # the paper's Table 1, in its order: 72 points, then 12
    - {st: [0.1, 0.25], spread: [0.005, a / 4], eta: [0.08, 0.25], a: [0.06, 0.12, 0.3], zr: [0.5, 0.3, 0.7]}
    - {st: [0.1, 0.25], spread: [2 * a / 3], eta: [0.08, 0.25], a: [0.06, 0.12, 0.3], zr: [0.5]}
  generate: [standard]
  recover: [uniform_drift, beta_drift, u_shaped_drift, beta_start, independent_bounds,
            normal_nondecision, exponential_nondecision]
  data: exact
  start: truth
  tolerance: 0.15
