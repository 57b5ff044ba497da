title: Simulated trials, in results of format 1
seed: 0
data:
  file: null
  rt: rt
  response: response
  upper: 1
  lower: null
  subject: subject
  group: null
  names: null
  sheet: null
  rt_unit: s
  columns: {}
  keep: null
  rt_range: null
  deadline: null
  response_columns: []
design:
  factors:
    level: [easy]
  trials: 40
  subjects: 1
models:
  truth:
    bound: fixed
    noise: 1.0
    variability: {drift: normal, start: uniform, nondecision: uniform}
    lapse_range: null
    solver: null
    parameters: {a: 1.2, v: 0.6, eta: 0, zr: 0.5, sz: 0, sb: 0, ter: 0.3, st: 0, leak: 0}
  fixed:
    bound: fixed
    noise: 1.0
    variability: {drift: normal, start: uniform, nondecision: uniform}
    lapse_range: null
    solver: null
    parameters:
      a:
        range: [0.1, 10.0]
      v:
        range: [-20.0, 20.0]
      eta: 0
      zr: 0.5
      sz: 0
      sb: 0
      ter:
        range: [0, 5]
      st: 0
      leak: 0
  collapsing:
    bound: linear
    noise: 1.0
    variability: {drift: normal, start: uniform, nondecision: uniform}
    lapse_range: null
    solver: null
    parameters:
      a:
        range: [0.1, 10.0]
      v:
        range: [-20.0, 20.0]
      eta: 0
      zr: 0.5
      sz: 0
      sb: 0
      ter:
        range: [0, 5]
      st: 0
      leak: 0
      rate:
        range: [0, 5]
predict:
  models: [truth]
  times: [0.5, 1.0]
simulate: {model: truth}
fit:
  objective: g2
  level: subject
  quantiles: [0.1, 0.3, 0.5, 0.7, 0.9]
  min_responses: 10
  sparse: bin
  intervals: 0
  models: [fixed, collapsing]
compare:
  selectors: [bic]
  pairs:
  - [fixed, collapsing]
sweep:
  grid:
    a: [1.0, 1.5]
  generate: [truth]
  recover: [fixed, collapsing]
  data: simulated
  replicates: 2
  start: blind
  tolerance: 0.15
  selectors: [bic]
