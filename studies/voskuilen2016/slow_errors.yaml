# Figure 11A of Voskuilen, Ratcliff and Smith (2016): models with no variability across trials are fitted
# to slow errors. The trials are SIMULATED from row 5F of their Table 2, whose bounds are fixed.
# For `--data`, give the columns coherence, response (1 if correct), rt and, if several, subject.
title: Can a collapse give slow errors without variability across trials?

design:
  factors: {coherence: [5, 10, 15, 25, 35, 50]}
  trials: 300
  subjects: 15

models:
  plain_fixed:
    noise: 0.1
    parameters: {v: {by: coherence}}
  plain_collapsing: {extends: plain_fixed, bound: hyperbolic}
  variable_fixed: {extends: plain_fixed, parameters: {eta: free, sz: free, st: free}}
  table_2:
    noise: 0.1
    parameters:
      {a: 0.11, eta: 0.10, sz: 0.005, ter: 0.30, st: 0.19,
       v: {by: coherence, value: {5: 0.04, 10: 0.08, 15: 0.12, 25: 0.20, 35: 0.25, 50: 0.33}}}

simulate: {model: table_2}
compare: {selectors: [bic]}
