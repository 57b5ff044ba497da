# The simulation study that Ratcliff (2013, Psychological Review 120, 281-292) proposed and did not
# run: 100 simulated subjects at each of its 84 points, fitted as real data are: 8,400 fits.
title: How well are the parameters recovered from 200 trials per condition?
design: {factors: {condition: [1, 2, 3]}, trials: 200}    # the paper names no count
models:
  standard:
    noise: 0.1
    parameters:                # the grid replaces a, eta, spread and st
      {a: 0.12, eta: 0.08, spread: 0.005, sz: spread, ter: 0.4, st: 0.1,
       v: {by: condition, value: {1: -0.3, 2: 0.1, 3: 0.4}}}
  exponential_nondecision: {extends: standard, variability: {nondecision: exponential}}
  fitted:
    noise: 0.1
    parameters: {v: {by: condition}, zr: free, eta: free, sz: free, st: free}
fit: {objective: chi2}
sweep:
  grid:                        # the paper's Table 1, in its order: 72 points, then 12
    - {st: [0.1, 0.25], spread: [0.005, a / 4], eta: [0.08, 0.25], a: [0.06, 0.12, 0.3], zr: [0.5, 0.3, 0.7]}
    - {st: [0.1, 0.25], spread: [2 * a / 3], eta: [0.08, 0.25], a: [0.06, 0.12, 0.3], zr: [0.5]}
  generate: [standard]         # add exponential_nondecision, and only its 8,400 fits are computed
  recover: [fitted]
  replicates: 100
  tolerance: 0.15
