# Figure 5B of Voskuilen, Ratcliff and Smith (2016): the two models' bounds for single subjects. The
# trials are SIMULATED from row 2C of their Table 1, as in experiment_2.
# For `--data`, give the columns subject, difficulty, bias (none, toward or against the correct
# response), response (1 if correct) and rt.
title: How far apart are single subjects' fixed and collapsing bounds?

design:
  factors: {difficulty: [1, 2, 3, 4], bias: [none, toward, against]}
  trials: where(bias == 'none', 150, where(bias == 'toward', 225, 75))    # 1,800 in all
  subjects: 11

models:
  fixed:
    noise: 0.1
    parameters:
      v: {by: difficulty}
      z: {range: [-0.05, 0.05]}               # the start's distance from the midpoint
      zr: 0.5 + ((bias == 'toward') - (bias == 'against')) * z / a
      eta: free
      sz: free
      st: free
  collapsing: {extends: fixed, bound: hyperbolic}
  table_1:
    extends: collapsing
    parameters:                               # each `sd` is our choice: the paper gives none
      a: {value: 0.14, sd: 0.015}
      ter: {value: 0.30, sd: 0.03}
      skill: {value: 1, sd: 0.2}
      drift: {by: difficulty, value: {1: 0.40, 2: 0.32, 3: 0.23, 4: 0.08}}
      v: skill * drift
      z: 0.02
      eta: 0.01
      sz: 0.002                               # assumed
      st: 0.15
      kappa: 0.59
      t_half: 0.70

simulate: {model: table_1}
fit: {sparse: condition}                      # the paper's rule for rare errors
compare: {selectors: [bic, aic]}
