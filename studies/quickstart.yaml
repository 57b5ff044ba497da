# Trials are simulated from the collapsing bound that Voskuilen, Ratcliff and Smith (2016) fitted to
# their Experiment 5. Both models are then fitted to each simulated subject, and compared by BIC.
#
# To fit your own trials, give a file with the columns condition, response (1 or 0), rt (in seconds)
# and, if there are several, subject:
#
#     ddmlab run quickstart --data trials.csv
title: Fixed or collapsing bounds, in simulated data?

design:
  factors: {condition: [1, 2, 3, 4, 5, 6]}    # from hardest to easiest
  trials: 4000                                # in each condition
  subjects: 4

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
      a: 0.15
      kappa: 0.64
      t_half: 0.36
      v: {by: condition, value: {1: 0.04, 2: 0.07, 3: 0.11, 4: 0.19, 5: 0.24, 6: 0.32}}
      eta: 0.09
      sz: 0.07
      ter: 0.30
      st: 0.17

simulate: {model: experiment_5}
fit: {objective: g2}
compare: {selectors: [bic]}
