# How often a collapse is found in one subject. The trials are SIMULATED from row 5C of Table 2 of
# Voskuilen, Ratcliff and Smith (2016), whose `kappa` is 0.64. At `kappa` 0, every find is false.
title: How many trials does it take to detect a collapse?

design:
  factors: {coherence: [5, 10, 15, 25, 35, 50]}

models:
  fixed:
    noise: 0.1
    parameters: {v: {by: coherence}, eta: free, sz: free, st: free}
  collapsing: {extends: fixed, bound: hyperbolic}
  table_2:
    noise: 0.1
    bound: hyperbolic
    parameters:
      {a: 0.15, kappa: 0.64, t_half: 0.36, eta: 0.09, sz: 0.07, ter: 0.30, st: 0.17,
       v: {by: coherence, value: {5: 0.04, 10: 0.07, 15: 0.11, 25: 0.19, 35: 0.24, 50: 0.32}}}

sweep:
  grid: {trials: [168, 500, 1500, 4500], kappa: [0, 0.3, 0.64]}    # trials in each condition
  generate: [table_2]
  recover: [fixed, collapsing]
  replicates: 50
  selectors: [bic, aic]
