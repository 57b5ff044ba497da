# Figures 9 and A.1 of Voskuilen, Ratcliff and Smith (2016): the collapsing model is fitted to subjects
# SIMULATED from row 5C of their Table 2, to see how its estimates scatter and correlate.
title: Can the parameters of a collapse be recovered?

design:
  factors: {coherence: [5, 10, 15, 25, 35, 50]}
  trials: 168

models:
  collapsing:
    noise: 0.1
    bound: hyperbolic
    parameters: {v: {by: coherence}, eta: free, sz: free, st: free}
  table_2:
    noise: 0.1
    bound: hyperbolic
    parameters:
      {a: 0.15, kappa: 0.64, t_half: 0.36, eta: 0.09, sz: 0.07, ter: 0.30, st: 0.17,
       v: {by: coherence, value: {5: 0.04, 10: 0.07, 15: 0.11, 25: 0.19, 35: 0.24, 50: 0.32}}}

sweep: {generate: [table_2], recover: [collapsing], replicates: 400}
