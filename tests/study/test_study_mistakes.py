"""A mistake in a study gets its file, line, cause and remedy, before any work."""

import copy
import random
from pathlib import Path

import pytest
import yaml

import ddmlab

# The text to replace (or None, to append), the new text, and the line and words of the message.
MISTAKES = [
    ("compare:", "compair:", 18, "Did you mean `compare`?"),
    ("trials: 150", "trails: 150", 3, "Did you mean `trials`?"),
    ("trials: 150", "trials: -4", 3, "positive number of trials"),
    ("  trials: 150\n", "", 1, "how many trials"),
    ("bound: linear", "bound: lineal", 16, "Did you mean `linear`?"),
    ("extends: fixed", "extends: fixd", 15, "Did you mean `fixed`?"),
    ("extends: fixed", "extend: fixed", 15, "Did you mean `extends`?"),
    ("extends: fixed", "extends: collapsing", 15, "circle"),
    ("bound: linear", "eta: free", 16, "move it under `parameters`"),
    ("ter: 0.3", "t0: 0.3", 9, "Write `ter`"),
    ("ter: 0.3", "ter: 0.3\n      st: 0.9", 10, "negative"),
    ("v: {by: level}", "v: {by: levl}", 13, "Did you mean `level`?"),
    (", hard: 0.7", "", 10, "Add a value for level hard"),
    ("{model: truth}", "{model: fixed}", 17, "leaves `a`, `v`, `ter` free"),
    ("{model: truth}", "{model: truht}", 17, "Did you mean `truth`?"),
    ("simulate: {model: truth}\n", "", 17, "no trials to fit"),
    ("compare:", "compare: {selectors: [bick]}", 18, "Did you mean `bic`?"),
    ("compare:", "compare: {pairs: [[fixed, truth]]}", 18, "No fitted model is named `truth`"),
    (None, "fit: {objective: chi2}", 18, "bic"),
    (None, "fit:\n  models:\n    - fixed\n    - colapsing", 23, "Did you mean `collapsing`?"),
    (None, "fit: {model: [fixed]}", 20, "Did you mean `models`?"),
    (None, "predict: {models: [fixed]}", 20, "Give each a value"),
    (None, "predict: {times: [-1]}", 20, "in seconds from 0"),
    (None, "predict: {times: {stop: 10, step: 0.000001}}", 20, "the limit is"),
    (None, "data: {file: nowhere.csv}", 20, "No data file is found"),
    (None, "plugins:\n  - nowhere.py", 21, "nowhere.py"),
    (None, "sweep:\n  grid: {aa: [1]}", 21, "Did you mean `a`?"),
    (None, "scenarios:\n  base: {seed: 2}", 21, "Choose another name"),
    (None, "scenarios:\n  x:\n    plugins: [a.py]", 22, "top level"),
    (None, "scenarios:\n  x: {}\n  y:\n    fit: {levl: average}", 23, "Did you mean `level`?"),
    (None, "scenarios:\n  x:\n    design: {factors: {level: [easy, odd]}}", 10, "scenario `x`"),
    (None, "scenarios:\n  x:\n    models:\n      fixed: {parameters: {v: k}}", 23, "`k`"),
]


@pytest.mark.parametrize(("old", "new", "line", "words"), MISTAKES)
def test_a_mistake_is_placed_and_explained(cli, write, small, old, new, line, words):
    write("study.yaml", small.replace(old, new) if old else small + new)
    printed = cli("run", "study.yaml", status=2)
    assert printed.startswith(f"Error: study.yaml:{line}: ")
    assert words.casefold() in printed.casefold()
    assert not Path("results").exists()


def test_an_inherited_parameter_is_placed_where_it_was_written(cli, write):
    study = """\
        models:
          narrow: {extends: middle, parameters: {a: 0.4}}
          middle: {extends: wide}
          wide:
            parameters:
              {a: 2, v: 1, ter: 0.3,
               sz: 0.5}
        predict:
        """
    printed = cli("check", write("study.yaml", study), status=2)
    assert printed.startswith("Error: study.yaml:7: models.wide.parameters.sz: ")
    assert "in the model `narrow`" in printed


@pytest.mark.parametrize("study", ["title: Empty", "models: {a: {}}", "models:\n  a:\ndesign:"])
def test_a_study_with_nothing_to_do_says_so(cli, write, study):
    assert "nothing to do" in cli("run", write("study.yaml", study), status=2)


def test_a_mistake_in_the_last_study_stops_the_first(cli, write, small):
    write("all/a.yaml", small)
    write("all/b.yaml", small + "sed: 1")
    assert "Did you mean `seed`?" in cli("run", "all", status=2)
    assert not Path("results").exists()


def test_a_study_given_as_a_dict_is_placed_by_its_keys(here):
    with pytest.raises(ddmlab.UserError, match=r"^models\.a\.noise: Expected a number"):
        ddmlab.run({"models": {"a": {"noise": "loud"}}, "predict": {}})


def test_an_unknown_study_gets_the_nearest_name(cli):
    assert "Did you mean `quickstart`?" in cli("run", "quikstart", status=2)
    assert "There is no study `.`" in cli("run", ".", status=2)


def test_mistakes_with_outside_data_say_what_to_do(cli, write):
    assert cli("run", "quickstart", "--data", "a.csv", status=2).startswith(
        "Error: --data: No data"
    )
    write("a.csv", "rt,correct\n0.5,1\n")
    assert "ddmlab new study" in cli("run", "quickstart", "--data", "a.csv", status=2)
    assert "pattern in quotes" in cli("run", "quickstart", "--data", "a.csv", "b.csv", status=2)


RICH = """
title: Everything
seed: 3
data: {deadline: 3, rt_range: [0.1, 4], columns: {hard: level == 'hard'}, keep: subject > 0}
fit: {objective: g2, quantiles: [0.2, 0.5], models: [fixed, collapsing], intervals: 20}
compare: {selectors: [bic, {name: pbcm, replicates: 50}], pairs: [[fixed, collapsing]]}
predict: {models: [truth], times: {start: 0, stop: 1, step: 0.5}}
sweep: {grid: [{a: [1, 2], trials: [50]}], generate: [truth], recover: [fixed], replicates: 2}
scenarios:
  other:
    models:
      truth: {variability: {start: {name: beta, alpha: 3}}, parameters: {sz: 0.1}}
      fixed: {solver: volterra, noise: 1, lapse_range: [0, 2], parameters: {a: {range: [1, 2]}}}
    sweep: null
"""
ODD = [
    *(None, True, 0, -1, 1, 0.5, 1e-300, 1e300, 10**30, float("inf"), "", " ", "free", "a / 0"),
    *("fixed", "truth", "level", "t", "\0", "x" * 300, "[bold]", "..", "subject", "v"),
    *([], [[]], [None], [1, 1], [2, 1], ["fixed"], [{}], {}, {1: 2}, {"name": 1}, {"by": "level"}),
]


def places(node):
    for key in list(node) if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


def mutated(study, rng):
    study = copy.deepcopy(study)
    for _ in range(rng.choice([1, 1, 2])):
        (node, key), (other, other_key) = rng.sample(list(places(study)), 2)
        change = rng.random()
        if change < 0.15:
            del node[key]
        elif change < 0.3:
            node[key] = copy.deepcopy(other[other_key])
        elif change < 0.4 and isinstance(node, dict):
            node[rng.choice([other_key, other_key, 1, "", "extends"])] = node.pop(key)
        else:
            node[key] = copy.deepcopy(rng.choice(ODD))
    return study


def test_mangled_studies_give_only_clean_errors(cli, write, small):
    study, rng, refused = yaml.safe_load(small) | yaml.safe_load(RICH), random.Random(0), 0
    cli("check", write("study.yaml", yaml.safe_dump(study)))
    for _ in range(200):
        write("study.yaml", yaml.safe_dump(mutated(study, rng), sort_keys=False))
        printed = cli("check", "study.yaml", status=None)
        refused += printed.startswith("Error: ")
        assert printed.startswith("Error: ") or printed.endswith("No mistakes found.\n")
    assert 100 < refused < 200
