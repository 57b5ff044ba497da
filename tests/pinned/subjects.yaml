# Simulated subjects: predictions, the bootstrap, every selector of single subjects, and a scenario.
seed: 3
design: {factors: {strength: [1, 3]}, trials: 150, subjects: 2}
models:
  truth:
    bound: linear
    parameters: {a: {value: 1.8, sd: 0.1}, v: 0.6 * strength, ter: 0.3, rate: 0.5}
  fixed: {parameters: {v: k * strength, k: {range: [0, 5]}}}
  collapsing: {extends: fixed, bound: linear}
predict: {times: [0.5, 1]}
simulate: {model: truth}
fit: {intervals: 20}
compare: {selectors: [bic, aic, {name: pbcm, replicates: 5}]}
collapse: false
scenarios:
  trimmed:
    data: {rt_range: [0.2, 1.5]}
    fit: {objective: likelihood, intervals: 0}
    compare: {selectors: [bic]}
