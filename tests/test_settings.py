"""Reading keys and values into typed settings, and writing them back."""

import math
from pathlib import Path
from typing import Any, Literal

import attrs
import numpy as np
import pytest
import yaml

from ddmlab.errors import UserError
from ddmlab.language.merging import merged
from ddmlab.language.structuring import structure, unstructure


@attrs.frozen
class Inner:
    size: int
    doubled: int = attrs.field(init=False, default=0)

    def __attrs_post_init__(self):
        if self.size < 0:
            raise UserError("Too small.", ("size",))


@attrs.frozen
class Outer:
    count: int = 1
    noise: float = 1.0
    flag: bool = False
    column: str = "rt"
    objective: Literal["g2", "likelihood"] = "g2"
    file: Path | None = None
    value: float | str = 0.0
    setting: Literal["free"] | float | Inner | None = None
    by: str | tuple[str, ...] = ()
    bound: str | dict[str, Any] = "fixed"
    upper: bool | float | str = True
    grid: str | tuple[dict, ...] = ()
    names: tuple[str, ...] = ()
    limits: tuple[float, float] | None = None
    parts: dict[str, Inner] = attrs.Factory(dict)
    anything: Any = None


@pytest.mark.parametrize(
    ("key", "given", "read"),
    [
        ("count", 1e3, 1000),
        ("count", np.int32(3), 3),
        ("noise", 2, 2.0),
        ("flag", np.True_, True),
        ("column", 1, "1"),
        ("column", True, "true"),
        ("file", "a.csv", Path("a.csv")),
        ("value", np.float32(0.5), 0.5),
        ("value", "a / 4", "a / 4"),
        ("setting", "free", "free"),
        ("setting", {"size": 2}, Inner(2)),
        ("setting", Inner(2), Inner(2)),
        ("by", "task", "task"),
        ("by", ["task", 2], ("task", "2")),
        ("bound", {"name": "x", "k": [1]}, {"name": "x", "k": [1]}),
        ("upper", False, False),
        ("upper", 1, 1.0),
        ("grid", {"a": [1]}, ({"a": [1]},)),
        ("names", "fixed", ("fixed",)),
        ("names", range(2), ("0", "1")),
        ("limits", np.array([0, np.inf]), (0.0, math.inf)),
        ("parts", {1: {"size": 2}}, {"1": Inner(2)}),
        ("parts", None, {}),
        ("anything", int, int),
    ],
)
def test_values_are_read_as_their_declared_type(key, given, read):
    value = getattr(structure(Outer, {key: given}), key)
    assert (value, type(value)) == (read, type(read))


@pytest.mark.parametrize(
    ("given", "at", "says"),
    [
        ({"cuont": 1}, ("cuont",), "Did you mean `count`"),
        ({"count": 2.7}, ("count",), "whole number"),
        ({"count": True}, ("count",), "not true"),
        ({"noise": math.nan}, ("noise",), "a number"),
        ({"noise": "1"}, ("noise",), "Write it bare"),
        ({"noise": 10**400}, ("noise",), "too large"),
        ({"noise": None}, ("noise",), "No value"),
        ({"value": math.nan}, ("value",), "a number"),
        ({"value": [1]}, ("value",), "a number or text"),
        ({"flag": "yes"}, ("flag",), "true or false"),
        ({"objective": "likelyhood"}, ("objective",), "Did you mean `likelihood`"),
        ({"limits": [1, 2, 3]}, ("limits",), "list of 2"),
        ({"limits": 1}, ("limits",), "list of 2"),
        ({"limits": [1, "x"]}, ("limits", 1), "a number"),
        ({"parts": {"a": {}}}, ("parts", "a"), "`size` is missing"),
        ({"parts": {"a": {"size": -1}}}, ("parts", "a", "size"), "Too small"),
        ({"parts": {"a": {"size": 1, "doubled": 2}}}, ("parts", "a", "doubled"), "Unknown key"),
        ({"parts": {1: {"size": 1}, "1": {"size": 1}}}, ("parts", "1"), "twice"),
        (["count"], (), "keys with values"),
    ],
)
def test_a_mistake_names_its_keys(given, at, says):
    with pytest.raises(UserError, match=says) as caught:
        structure(Outer, given)
    assert caught.value.at == at


def test_settings_survive_being_written_as_yaml():
    settings = structure(Outer, {"file": "a/b.csv", "limits": [0, 1], "parts": {"a": {"size": 1}}})
    written = yaml.safe_load(yaml.safe_dump(unstructure(settings)))
    assert written["objective"] == "g2"
    assert structure(Outer, written) == settings


def test_changes_merge_by_key_and_replace_a_parameter_whole():
    base = {"data": {"file": "a", "rt": "b"}, "parameters": {"v": {"by": "x"}, "a": 1}}
    changes = {"data": {"rt": "c"}, "parameters": {"v": {"value": 2}}}
    assert merged(base, changes) == {
        "data": {"file": "a", "rt": "c"},
        "parameters": {"v": {"value": 2}, "a": 1},
    }
    assert base["data"]["rt"] == "b"
