# The average of simulated subjects, and each way in which its replicates are made.
design: {trials: 200, subjects: 3}
models:
  truth:
    parameters: {a: {value: 1.4, sd: 0.15}, v: 0.8, zr: 0.42, ter: {value: 0.3, sd: 0.03}}
  unbiased: {}
  biased: {parameters: {zr: free}}
simulate:
fit: {level: average, intervals: 20}
compare:
  selectors:
    - {name: adjusted_bic, replicates: 10}
    - {name: pbcm, replicates: 5}
    - {name: pbcm, replicates: 5, method: resampled, subjects: single}
