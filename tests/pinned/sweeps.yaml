# A sweep of simulated data with a selector, and one of exact predictions.
design: {factors: {strength: [1, 2]}, trials: 200}
models:
  truth: {parameters: {a: 1.5, v: 0.7 * strength, ter: 0.3, st: 0.1}}
  skewed: {extends: truth, variability: {nondecision: exponential}}
  fixed: {parameters: {v: {by: strength}, st: 0.1}}
  biased: {extends: fixed, parameters: {zr: free}}
sweep: {grid: {a: [1, 2]}, replicates: 3, selectors: [bic]}
scenarios:
  exact: {sweep: {data: exact, replicates: 1, selectors: [], start: truth}}
