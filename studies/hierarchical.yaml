# Two simulated groups have few trials each, so all subjects are fitted at once. The older group is
# more cautious and slower to move, and both drift faster when the task is easy. The values are
# made up. Each simulated subject has a twin in the other group, who differs only by age.
#
# To fit your own trials, give a file with the columns subject, age (two or more groups), difficulty,
# response (1 or 0) and rt (in seconds):
#
#     ddmlab run hierarchical --data trials.csv
title: Age and difficulty, in simulated data

design:
  factors: {age: [young, old], difficulty: [easy, hard]}
  trials: 40                                  # in each condition
  subjects: 12                                # in each group

data: {subject: subject, group: age}          # each group has its own means

models:
  by_difficulty:
    parameters: {v: {by: difficulty}}         # `a` and `ter` are free unless they are given
  one_drift: {}                               # a rival that ignores difficulty
  truth:
    parameters:                               # `sd` makes the subjects differ
      a: {by: age, value: {young: 1.3, old: 1.7}, sd: 0.2}
      v: {by: difficulty, value: {easy: 2, hard: 1}, sd: 0.4}
      ter: {by: age, value: {young: 0.30, old: 0.38}, sd: 0.04}

simulate: {model: truth}
hierarchical:
