# Figure 8 of Voskuilen, Ratcliff and Smith (2016): both models are fitted to each subject, and their
# RT quantiles are plotted against each other. The trials are SIMULATED from row 5C of their Table 2.
# For `--data`, give the columns coherence, response (1 if correct), rt and, if several, subject.
title: Do fixed and collapsing bounds predict the same RT quantiles?

design:
  factors: {coherence: [5, 10, 15, 25, 35, 50]}
  trials: 168
  subjects: 15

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

simulate: {model: table_2}
compare: {selectors: [bic, aic]}
