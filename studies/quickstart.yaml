# Trials are simulated from the collapsing bound that Voskuilen, Ratcliff and Smith (2016) fitted to
# their Experiment 5. The study asks whether the population's bounds collapse. It also fits both models
# to each subject, and compares them by BIC.
#
# To fit your own trials, give a file with the columns condition, response (1 or 0), rt (in seconds)
# and, if there are several, subject:
#
#     ddmlab run quickstart --data trials.csv
title: Fixed or collapsing bounds, in simulated data?

design:
  factors: {condition: [1, 2, 3, 4, 5, 6]}    # from hardest to easiest
  trials: 200                                 # in each condition
  subjects: 16

models:
  fixed:
    noise: 0.1                                # the paper's scale
    parameters:                               # `a` and `ter` are free unless they are given
      v: {by: condition}
      eta: free
      sz: free
      st: free
  collapsing:
    extends: fixed
    bound: hyperbolic                         # adds the free parameters `kappa` and `t_half`
  experiment_5:
    noise: 0.1
    bound: hyperbolic
    parameters:
      a: {value: 0.15, sd: 0.015}             # `sd` makes the subjects differ
      kappa: 0.64
      t_half: 0.36
      v: {by: condition, value: {1: 0.04, 2: 0.07, 3: 0.11, 4: 0.19, 5: 0.24, 6: 0.32}}
      eta: 0.09
      sz: 0.07
      ter: {value: 0.30, sd: 0.03}
      st: 0.17

simulate: {model: experiment_5}
collapse: {model: fixed}                      # the verdict for the population
fit: {objective: g2}
compare: {selectors: [bic]}
