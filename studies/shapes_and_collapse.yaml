# Joins two papers. Ratcliff (2013) asked what a wrong shape of across-trial variability does to the
# estimates. This asks what it does to the question of Voskuilen, Ratcliff and Smith (2016).
# The trials are SIMULATED from row 5C of their Table 2, with and without its collapse, under each
# of the 2013 paper's shapes, which keep the mean and SD. Two more models have that paper's wider
# non-decision time, and fast guesses.
title: How much collapse can the shape of variability fake or hide?

design:
  factors: {coherence: [5, 10, 15, 25, 35, 50]}
  trials: 168                  # in each condition, as in Experiment 5

models:
  standard:
    noise: 0.1
    bound: hyperbolic
    parameters:
      {a: 0.15, kappa: 0.64, t_half: 0.36, eta: 0.09, sz: 0.07, ter: 0.30, st: 0.17,
       v: {by: coherence, value: {5: 0.04, 10: 0.07, 15: 0.11, 25: 0.19, 35: 0.24, 50: 0.32}}}
  uniform_drift: {extends: standard, variability: {drift: uniform}}
  beta_drift: {extends: standard, variability: {drift: beta}}
  u_shaped_drift: {extends: standard, variability: {drift: {name: beta, alpha: 0.5, beta: 0.5}}}
  beta_start: {extends: standard, variability: {start: beta}}
  independent_bounds: {extends: standard, parameters: {sz: 0, sb: 0.07}}
  normal_nondecision: {extends: standard, variability: {nondecision: normal}}
  exponential_nondecision: {extends: standard, variability: {nondecision: exponential}}
  wide_exponential: {extends: exponential_nondecision, parameters: {st: 0.25}}
  fast_guesses: {extends: standard, parameters: {guess: 0.02}, guess_range: [0.1, 0.3]}
  fixed:
    noise: 0.1
    parameters: {v: {by: coherence}, eta: free, sz: free, st: free}
  collapsing: {extends: fixed, bound: hyperbolic}

sweep:
  grid: {kappa: [0, 0.64]}     # at 0 the bounds are fixed, and any collapse is faked
  recover: [fixed]
  replicates: 60               # simulated subjects, from whom studies of 15 are drawn
  collapse: {subjects: [15]}

scenarios:
  averaged:                    # the 2016 paper's method: both models fitted to an average of 15
    design: {subjects: 15}
    fit: {level: average, sparse: condition}
    sweep: {recover: [fixed, collapsing], replicates: 20, collapse: false}
