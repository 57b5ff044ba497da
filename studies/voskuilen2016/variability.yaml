# Figures 11B and 11C of Voskuilen, Ratcliff and Smith (2016), which fit one subject with slow errors.
# The paper gives no values for that subject, so the trials are SIMULATED from row 5F of its Table 2,
# with `eta` doubled.
# For `--data`, give the columns coherence, response (1 if correct), rt and, if several, subject.
title: Does a collapse do away with the need for variability across trials?

design:
  factors: {coherence: [5, 10, 15, 25, 35, 50]}
  trials: 168

models:
  fixed:
    noise: 0.1
    parameters: {v: {by: coherence}, eta: free, sz: free, st: free}
  collapsing: {extends: fixed, bound: hyperbolic}
  collapsing_no_eta: {extends: collapsing, parameters: {eta: 0}}
  plain_collapsing: {extends: collapsing, parameters: {eta: 0, sz: 0, st: 0}}
  slow_errors:
    noise: 0.1
    parameters:
      {a: 0.11, eta: 0.20, sz: 0.005, ter: 0.30, st: 0.19,
       v: {by: coherence, value: {5: 0.04, 10: 0.08, 15: 0.12, 25: 0.20, 35: 0.25, 50: 0.33}}}

simulate: {model: slow_errors}
compare:
  selectors: [{name: pbcm, replicates: 100}]
  pairs:
    - [fixed, collapsing_no_eta]              # Figure 11B: two causes of slow errors
    - [plain_collapsing, collapsing]          # Figure 11C
