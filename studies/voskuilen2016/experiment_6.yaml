# Experiment 6 of Voskuilen, Ratcliff and Smith (2016), and its row of their Table 4: dot motion under
# speed and accuracy instructions. The trials are SIMULATED from row 6C of their Table 3.
# For `--data`, give the columns subject, coherence, instruction, response (1 if correct) and rt.
title: "Experiment 6: fixed or collapsing bounds?"

design:
  factors: {coherence: [5, 10, 15, 35], instruction: [speed, accuracy]}
  trials: 116                                 # the paper's BICs imply about 925 in all
  subjects: 15                                # our choice: the paper gives no count

models:
  fixed:
    noise: 0.1
    parameters:
      a: {by: instruction}
      v: {by: coherence}
      z: {range: [-0.05, 0.05]}               # the start's distance from the midpoint
      zr: 0.5 + z / a
      eta: free
      sz: free
      st: free
  collapsing: {extends: fixed, bound: hyperbolic}
  table_3:
    extends: collapsing
    parameters:                               # each `sd` is our choice: the paper gives none
      caution: {value: 1, sd: 0.1}
      separation: {by: instruction, value: {speed: 0.15, accuracy: 0.21}}
      a: caution * separation
      ter: {value: 0.24, sd: 0.03}
      skill: {value: 1, sd: 0.2}
      drift: {by: coherence, value: {5: 0.05, 10: 0.09, 15: 0.12, 35: 0.22}}
      v: skill * drift
      z: -0.01
      eta: 0.10
      sz: 0.001
      st: 0.18
      kappa: 0.52
      t_half: 0.61

simulate: {model: table_3}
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
