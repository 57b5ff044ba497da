# Three accounts of slow errors: drift that varies across trials, a bound that collapses, and urgency
# gating. The trials are SIMULATED from urgency gating, at values of our own choosing.
# For `--data`, give the columns coherence (0 to 1), response (1 if correct), rt and, if several, subject.
title: Fixed bounds, collapsing bounds or urgency gating?

design:
  factors: {coherence: [0.03, 0.12, 0.5]}
  trials: 1000

models:
  fixed:
    parameters: {k: {range: [0, 40]}, v: k * coherence, eta: free, st: free}
  collapsing:
    extends: fixed
    bound: hyperbolic
    parameters: {eta: 0}
  urgency:                                    # leaky evidence times 1 + t / t_half meets a fixed bound
    extends: collapsing
    parameters: {kappa: 1, leak: free}
  truth:
    extends: urgency
    parameters: {a: 3, k: 10, leak: 6, t_half: 0.3, ter: 0.25, st: 0.1}

simulate: {model: truth}
compare:
  selectors: [bic, {name: pbcm, replicates: 100}]
