"""How a grid is written, and what is refused before any fit."""

import numpy as np
import pandas as pd
import pytest

import ddmlab
from ddmlab import Model

DESIGN = {"factors": {"level_of": [1, 2]}}
KNOWN = Model(
    name="known",
    parameters={"a": 2, "ter": 0.3, "v": {"by": "level_of", "value": {1: 0.5, 2: 1.5}}},
)
FITTED = Model(name="fitted", parameters={"v": {"by": "level_of"}})


def sweep(grid, generate=KNOWN, design=DESIGN, **keys):
    keys = {"data": "exact", "start": "truth"} | keys
    return ddmlab.sweep(generate, FITTED, design, grid=grid, jobs=1, **keys)


def points(result, *keys):
    return result.bias.groupby("point")[list(keys)].first().to_numpy().tolist()


def estimates(result, parameter):
    return result.recovery.query("parameter == @parameter")["estimate"].to_numpy()


def test_blocks_are_crossed_last_key_fastest_and_joined():
    result = sweep([{"a": [1, 2], "ter": [0.2, 0.4]}, {"a": 3}])
    assert points(result, "a", "ter") == [[1, 0.2], [1, 0.4], [2, 0.2], [2, 0.4], [3, 0.3]]
    np.testing.assert_allclose(estimates(result, "a"), [1, 1, 2, 2, 3], rtol=1e-4)


def test_without_a_grid_there_is_one_point():
    result = sweep(None)
    assert list(result.recovery.columns[:2]) == ["point", "generating"]
    assert result.recovery["truth"].tolist() == [2, 0.5, 1.5, 0.3]


def test_expressions_use_the_point_and_the_model_and_show_as_numbers():
    result = sweep({"sz": ["a / 4"], "a": [1, "10 * ter"], "v[1]": ["-v[2]"]})
    assert points(result, "sz", "a", "v[1]") == [[0.25, 1, -1.5], [0.75, 3, -1.5]]


def test_a_key_sets_one_level_or_all_of_them():
    result = sweep([{"v[2]": 3}, {"v": 1}, {"v": 1, "v[1]": -1}])
    np.testing.assert_allclose(estimates(result, "v"), [0.5, 3, 1, 1, -1, 1], rtol=1e-4)


def test_the_grid_may_give_a_model_its_free_values():
    result = sweep({"a": 1.5, "ter": 0.25, "v[1]": 1, "v[2]": 2}, generate=FITTED)
    np.testing.assert_allclose(result.recovery["estimate"], [1.5, 1, 2, 0.25], rtol=1e-4)


def test_a_key_changes_only_the_models_that_have_it():
    falling = Model(extends=KNOWN, name="falling", bound="linear")
    generated = sweep({"rate": [0.2, 0.6]}, generate=[KNOWN, falling]).generated
    distinct = generated.query("response == 'upper' and level_of == 1").groupby("generating")
    assert distinct["mean_rt"].nunique().to_dict() == {"falling": 2, "known": 1}
    assert distinct["rate"].nunique().tolist() == [2, 2]


def test_trials_is_a_key():
    design = DESIGN | {"trials": 40}
    result = sweep([{"trials": [50, 300]}, {"a": 1}], design=design, data="simulated", replicates=1)
    assert result.fits["n_trials"].tolist() == [100, 600, 80]
    assert points(result, "trials") == [[50], [300], [40]]


@pytest.mark.parametrize(
    "content",
    [
        b"a,sz\n1.5,a / 3\n2.5,\n",
        b"\xef\xbb\xbfa;sz\r\n1,5;a / 3\r\n2,5;0\r\n\r\n",
        b'"","a","sz"\n"1",1.5,0.5\n"2",2.5,NA\n',
    ],
)
def test_a_file_gives_a_point_for_each_row(content, tmp_path):
    (tmp_path / "grid.csv").write_bytes(content)
    assert points(sweep(tmp_path / "grid.csv"), "a", "sz") == [[1.5, 0.5], [2.5, 0]]


def test_a_single_column_in_a_file_or_a_data_frame(tmp_path):
    (tmp_path / "grid.csv").write_text("a\n1.5\n10 * ter\n")
    assert points(sweep(tmp_path / "grid.csv"), "a") == [[1.5], [3]]
    assert points(sweep(pd.DataFrame({"a": [1.5, None]})), "a") == [[1.5], [2]]


def test_a_mistake_in_a_file_names_its_row(tmp_path):
    (tmp_path / "grid.csv").write_text("a,sz\n1,0.1\n1,2\n")
    with pytest.raises(ddmlab.UserError, match=r"grid.csv, row 3.*At point 2"):
        sweep(tmp_path / "grid.csv")


SIMULATED = {"data": "simulated", "design": DESIGN | {"trials": 100}}


@pytest.mark.parametrize(
    ("grid", "keys", "message"),
    [
        ({"tre": [1]}, {}, "grid.tre: No generating model has `tre`. Did you mean `ter`"),
        ({"v[3]": [1]}, {}, r"No generating model has `v\[3\]`"),
        ([{"a": 1}, {"a": []}], {}, "grid.1.a: List at least one"),
        ([], {}, "no points"),
        ("absent.csv", {}, "absent.csv"),
        ({"a": [2, 1], "sz": [1.5]}, {}, r"point 2 \(a 1, sz 1.5\), in the model `known`: `sz`"),
        ({"a": ["sz * 4"], "sz": ["a / 4"]}, {}, "leads back to `a`"),
        ({"a": ["v * 2"]}, {}, "`v . 2` is not one finite number"),
        ({"a": ["b * 2"]}, {}, "grid.a: `b` is not a known name"),
        ({"a": [np.inf]}, {}, "not one finite number"),
        ({"a": 1, "ter": 0.3, "v[1]": 1}, {"generate": FITTED}, r"`v\[2\]` is free"),
        ({"trials": [10.5]}, {}, "grid.trials: Give a whole number"),
        ({"trials": [5]}, SIMULATED, "grid.trials: This makes 10 trials in all"),
        ({"trials": [1e9]}, SIMULATED, "grid.trials: .*limit"),
        (None, {"data": "simulated"}, "design: Say how many trials"),
        (dict.fromkeys(["a", "ter", "zr", "sz"], range(1000)), {}, "points, and the limit"),
        ({"a": range(1, 1001)}, SIMULATED | {"replicates": 100_000}, "fits, and the limit"),
        (None, SIMULATED | {"replicates": 100_001}, "replicates: Give from 1"),
        (None, {"replicates": 5}, "replicates: Exact predictions are the same"),
        (None, {"objective": "likelihood"}, "no likelihood"),
        (None, {"tolerance": 15}, "0.15 for 15%"),
        (None, SIMULATED | {"selectors": ["bic"]}, "two or more"),
        (None, {"replicate": 5}, "Did you mean `replicates`"),
    ],
)
def test_mistakes_are_refused(grid, keys, message):
    with pytest.raises(ddmlab.UserError, match=message):
        sweep(grid, **keys)


def test_a_key_may_not_take_the_name_of_a_column():
    model = Model(extends=KNOWN, parameters={"bias": 0.1, "zr": "0.5 + bias"})
    with pytest.raises(ddmlab.UserError, match="already have a column `bias`"):
        sweep({"bias": [0.1]}, generate=model)
