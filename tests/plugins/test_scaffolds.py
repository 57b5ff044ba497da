import subprocess
import sys
import tomllib

import pytest

import ddmlab
from ddmlab.study.scaffolds import new_plugin


@pytest.mark.parametrize(
    ("kind", "winner"), [("bound", "collapsing"), ("distribution", "reshaped")]
)
def test_a_new_plugin_passes_its_test_and_wins_its_study(kind, winner, tmp_path):
    _, test, study = new_plugin(kind, "my-idea", tmp_path, package=False)
    done = subprocess.run(
        [sys.executable, "-m", "pytest", test], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout
    result = ddmlab.run(study, out=tmp_path / "out", jobs=1, report=False)
    assert list(result.comparison.winner) == [winner]


def test_a_package_is_found_through_its_entry_point(tmp_path, install):
    code, _, study, project = new_plugin("bound", "packaged", tmp_path, package=True)
    settings = tomllib.loads(project.read_text())
    (module,) = settings["project"]["entry-points"]["ddmlab"].values()
    assert [module] == [code.stem] == settings["tool"]["setuptools"]["py-modules"]
    install(module, code.read_text())
    result = ddmlab.run(study, out=tmp_path / "out", jobs=1, report=False)
    assert list(result.comparison.winner) == ["collapsing"]


def test_nothing_is_written_if_any_file_is_in_the_way(tmp_path):
    study = tmp_path / "my_bound.yaml"
    study.write_text("mine")
    with pytest.raises(ddmlab.UserError, match=r"my_bound.yaml is there already"):
        new_plugin("bound", "my_bound", tmp_path, package=False)
    assert list(tmp_path.iterdir()) == [study]
    assert study.read_text() == "mine"


@pytest.mark.parametrize("name", ["", "2fast", "../up", "two words", "mine.py", "weibull"])
def test_a_name_that_would_not_work_is_refused(name, tmp_path):
    with pytest.raises(ddmlab.UserError, match=r"cannot name a bound|has that name already"):
        new_plugin("bound", name, tmp_path, package=False)
    assert not list(tmp_path.iterdir())
