# A conflict task, such as the flanker or Simon task. An irrelevant feature adds a pulse of evidence that
# rises to `peak` at the time `tau`, and then decays. The trials are SIMULATED, at values of our own choosing.
# For `--data`, give the columns congruency (congruent or incongruent), response (1 if correct), rt and,
# if several, subject.
title: Does an automatic drift rise and decay in a conflict task?

design:
  factors: {congruency: [congruent, incongruent]}
  trials: 1000
  subjects: 6

models:
  constant:
    parameters: {v: {by: congruency}, sz: free, st: free}
  conflict:
    parameters:
      controlled: {range: [0, 10]}
      peak: {range: [0, 0.6]}
      tau: {range: [0.02, 0.4]}
      side: {by: congruency, value: {congruent: 1, incongruent: -1}}
      # The pulse is peak * (t / tau) * exp(1 - t / tau), and the drift gains its slope.
      v: controlled + side * peak / tau * (1 - t / tau) * exp(1 - t / tau)
      sz: free
      st: free
  truth:
    extends: conflict
    parameters: {a: 1.1, controlled: 3.5, peak: 0.15, tau: 0.06, sz: 0.3, ter: 0.3, st: 0.12}

simulate: {model: truth}
compare: {selectors: [bic]}
