import importlib
import os
import subprocess
import sys
import threading

import attrs
import numpy as np
import pandas as pd
import pytest

from ddmlab.jobs import Failure, fingerprint, seeded

PLUGIN = """
import abc, functools, attrs, numpy as np

SCALE = np.array([1.0])

@functools.cache
def helper(t):
    return SCALE * t + 2

def scaled(by):
    return lambda t: by * t

triple = scaled(3)

@attrs.frozen
class Bound(abc.ABC):
    kappa: float = attrs.field(default=4, metadata={"range": (0, 5)})
    power = 6

    @property
    def rate(self):
        return 7

    def fraction(self, t):
        return [helper(triple(x)) ** self.power for x in t if x not in {"a", "b"}], Bound
"""
EDITS = [("1.0", "1.5"), *((str(digit), "9") for digit in range(2, 8))]


def in_notebook(source):
    scope = {"__name__": "__main__"}
    exec(source, scope)
    return scope["Bound"]


def test_different_values_have_different_fingerprints():
    zeros = np.zeros(4)
    values = [
        *(None, True, 1, 1.0, "1", b"1", (1,), [1], {1}, {1: 1}, ((1,), 2), (1, (2,))),
        *(("a", "b"), ("ab",), {"a": 1, "b": 2}, {"a": 2, "b": 1}, {"b": 2, "a": 1}),
        *(zeros, zeros.reshape(2, 2), zeros.astype(int), zeros + 1e-300, np.array(["a"], object)),
        *(Failure("a", "b"), Failure("a", "c"), np.exp, np.log, np.mean, np.median),
        *(pd.DataFrame({"a": [1]}), pd.DataFrame({"a": [2]}), seeded(1), seeded(2)),
    ]
    assert len({fingerprint(value) for value in values}) == len(values)


def test_only_content_counts():
    @attrs.frozen(eq=False)
    class Cell:
        values: np.ndarray
        note: str = attrs.field(eq=False)

    grid = np.arange(6.0).reshape(2, 3)
    assert fingerprint(Cell(grid, "a")) == fingerprint(Cell(np.asfortranarray(grid), "b"))
    assert fingerprint(Cell(grid, "a")) != fingerprint(Cell(grid + 1, "a"))
    assert fingerprint(np.int64(1), np.str_("a")) == fingerprint(1, "a")


def test_a_value_of_unknown_content_matches_nothing():
    lock = threading.Lock()
    assert fingerprint(lock) != fingerprint(lock)


def test_fingerprints_and_seeds_are_the_same_in_every_process():
    script = PLUGIN + (
        "from ddmlab.jobs import fingerprint, seeded\n"
        "print(fingerprint(Bound(), {'x', 'y', 'z'}), seeded(1, 'x', {'y', 'z'}).random())"
    )
    printed = {
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    }
    assert len(printed) == 1


@pytest.mark.parametrize("edit", EDITS)
def test_any_edit_to_a_notebook_class_counts(edit):
    original = fingerprint(in_notebook(PLUGIN))
    assert fingerprint(in_notebook("\n\n" + PLUGIN)) == original
    assert fingerprint(in_notebook(PLUGIN.replace(*edit))) != original


def test_an_edit_to_a_plugin_file_changes_its_fingerprint_but_no_seed(load_plugin):
    def keys(source):
        bound = load_plugin(source).Bound()
        return fingerprint(bound), seeded(0, bound).random()

    original, edited = keys(PLUGIN), keys(PLUGIN + "UNUSED = 1")
    assert keys(PLUGIN) == original
    assert edited[0] != original[0]
    assert edited[1] == original[1]


def test_an_edit_anywhere_in_a_plugins_package_counts(tmp_path, monkeypatch):
    package = tmp_path / "lab_bounds"
    package.mkdir()
    (package / "__init__.py").write_text(PLUGIN)
    monkeypatch.syspath_prepend(tmp_path)
    bound = importlib.import_module("lab_bounds").Bound
    before = fingerprint(bound)
    (package / "helpers.py").write_text("RATE = 2")
    assert fingerprint(bound) != before


def test_each_key_has_its_own_stream():
    draws = {seeded(seed, "replicate", i).random() for seed in (0, 1) for i in range(100)}
    assert len(draws) == 200


def test_annotations_as_python_3_14_keeps_them_do_not_count():
    def bound():
        cls, namespace = in_notebook(PLUGIN), {"_abc_impl": threading.Lock()}
        cls.__annotate_func__ = lambda format: namespace
        return cls

    assert fingerprint(bound()) == fingerprint(bound())
