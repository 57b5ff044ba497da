# Experiment 5 of Voskuilen, Ratcliff and Smith (2016), and its row of their Table 4: dot motion at
# six coherences. The trials are SIMULATED from row 5C of their Table 2.
# For `--data`, give the columns subject, coherence, response (1 if correct) and rt.
title: "Experiment 5: fixed or collapsing bounds?"

design:
  factors: {coherence: [5, 10, 15, 25, 35, 50]}
  trials: 168                                 # the paper's BICs imply about 1,010 in all
  subjects: 15                                # our choice: the paper gives no count

models:
  fixed:
    noise: 0.1
    parameters: {v: {by: coherence}, zr: free, eta: free, sz: free, st: free}
  collapsing: {extends: fixed, bound: hyperbolic}
  table_2:
    extends: collapsing
    parameters:                               # each `sd` is our choice: the paper gives none
      a: {value: 0.15, sd: 0.015}
      ter: {value: 0.30, sd: 0.03}
      skill: {value: 1, sd: 0.2}
      drift: {by: coherence, value: {5: 0.04, 10: 0.07, 15: 0.11, 25: 0.19, 35: 0.24, 50: 0.32}}
      v: skill * drift
      zr: 0.5
      eta: 0.09
      sz: 0.07
      st: 0.17
      kappa: 0.64
      t_half: 0.36

simulate: {model: table_2}
fit: {level: average, sparse: condition}      # the paper's rule for rare errors
compare:
  selectors:
    - bic
    - adjusted_bic
    - {name: pbcm, replicates: 100}
scenarios:
  as_published:
    compare:
      selectors:
        - {name: adjusted_bic, subjects: identical}                    # all share the average's fit
        - {name: pbcm, replicates: 40, subjects: single, alpha: 1}     # the criterion alone decides
