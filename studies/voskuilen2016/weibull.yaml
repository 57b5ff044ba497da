# Voskuilen, Ratcliff and Smith (2016) say that a Weibull bound, which has one more parameter, can pass
# for their hyperbolic one. The trials are SIMULATED from row 5C of their Table 2, which is hyperbolic.
# For `--data`, give the columns coherence, response (1 if correct), rt and, if several, subject.
title: Can hyperbolic and Weibull bounds be told apart?

design:
  factors: {coherence: [5, 10, 15, 25, 35, 50]}
  trials: 2000                                # twelve times the paper's count

models:
  hyperbolic:
    noise: 0.1
    bound: hyperbolic
    parameters: {v: {by: coherence}, eta: free, sz: free, st: free}
  weibull: {extends: hyperbolic, bound: weibull}
  table_2:
    noise: 0.1
    bound: hyperbolic
    parameters:
      {a: 0.15, kappa: 0.64, t_half: 0.36, eta: 0.09, sz: 0.07, ter: 0.30, st: 0.17,
       v: {by: coherence, value: {5: 0.04, 10: 0.07, 15: 0.11, 25: 0.19, 35: 0.24, 50: 0.32}}}

simulate: {model: table_2}
compare:
  selectors: [bic, {name: pbcm, replicates: 100}]
