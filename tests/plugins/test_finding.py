"""How plugins are found and named, and what a broken one may stop."""

import ast
import re
from pathlib import Path

import pytest
from plugin_text import BOUND

import ddmlab
from ddmlab import registry
from ddmlab_plugins.distributions import Uniform

HEAD = "import attrs, ddmlab\n"
SOLVER = f"""{HEAD}
@attrs.frozen
class Eager(ddmlab.Solver):
    priority = 100

    def supports(self, problems):
        return True

    def solve(self, problems):
        raise NotImplementedError

@ddmlab.hookimpl
def ddmlab_solvers():
    return {{"eager": Eager}}
"""
FAULTS = {
    "ZeroDivisionError at line 2 of": HEAD + "1 / 0",
    "SyntaxError": HEAD + "def",
    "SystemExit": HEAD + "raise SystemExit",
    "No module named 'absent_library'": "import absent_library",
    "`ddmlab_bound` is not a hook. Did you mean `ddmlab_bounds`": BOUND.replace("bounds", "bound"),
    "put @ddmlab.hookimpl above `ddmlab_bounds`": BOUND.replace("@ddmlab.hookimpl", ""),
    "a hook has arguments": BOUND.replace("bounds()", "bounds(register)"),
    "NameError at line 12 of": BOUND.replace(": Mine}", ": Mien}"),
    "must return a dict": BOUND.replace('{"mine": Mine}', "[Mine]"),
    "subclasses of ddmlab.Solver": BOUND.replace("bounds", "solvers"),
    "offers nothing": HEAD,
}
BROKEN_SOLVERS = {
    "NameError": SOLVER.replace("return True", "return unknown"),
    "NotImplementedError": SOLVER,
    "no method `solve`": SOLVER.replace("def solve", "def solv"),
    "needs the option `grid`": SOLVER.replace("priority = 100", "priority = 100\n    grid: int"),
    "`priority` that is no number": SOLVER.replace("100", "'high'"),
}


def upper(bound="linear"):
    model = ddmlab.Model(bound=bound, parameters={"a": 2, "v": 1, "ter": 0, "rate": 1})
    return ddmlab.predict(model).probability[0, 0]


RIGHT = pytest.approx(0.775200, abs=1e-5)


def write(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    return path


@pytest.mark.parametrize("message", FAULTS)
def test_a_broken_file_is_named(message, tmp_path):
    with pytest.raises(ddmlab.UserError, match=f"plugin faulty.py.*{message}"):
        ddmlab.register(write(tmp_path / "faulty.py", FAULTS[message]))


@pytest.mark.parametrize(("number", "message"), list(enumerate(FAULTS)))
def test_a_broken_package_stops_only_those_who_ask_for_it(number, message, install):
    install(f"faulty_{number}", FAULTS[message])
    install(f"sound_{number}", BOUND.replace('"mine"', '"sound"'))
    assert upper() == upper("sound") == RIGHT
    with pytest.raises(ddmlab.UserError, match=f"no bound `mine`.* faulty_{number}.*{message}"):
        upper("mine")


def test_a_shared_name_stops_only_those_who_use_it(install, tmp_path):
    install("first_owner", BOUND)
    install("second_owner", BOUND.replace('"mine": Mine', '"mine": Mine, "fixed": Mine'))
    with registry.registered([write(tmp_path / "third_owner.py", BOUND)]):
        assert upper() == RIGHT
        assert ddmlab.Model(bound="linear").with_fixed_bound().bound.plugin.cls.is_fixed
        with pytest.raises(ddmlab.UserError, match=r"Both \w+_owner and \w+_owner .* `mine`"):
            upper("mine")


def test_two_files_with_one_name_do_not_replace_each_other(tmp_path):
    files = [write(tmp_path / folder / "bound.py", BOUND) for folder in "ab"]
    with registry.registered(files), pytest.raises(ddmlab.UserError, match="Both"):
        upper("mine")


@pytest.mark.parametrize(("number", "message"), list(enumerate(BROKEN_SOLVERS)))
def test_a_broken_installed_solver_is_passed_over_unless_named(number, message, install):
    install(f"eager_{number}", BROKEN_SOLVERS[message])
    assert upper() == RIGHT
    with pytest.raises(ddmlab.UserError, match=f"solver `eager`.*{message}"):
        ddmlab.Model(solver="eager")


def test_a_broken_solver_that_the_user_added_is_not_passed_over(tmp_path):
    ddmlab.register(write(tmp_path / "eager.py", BROKEN_SOLVERS["NameError"]))
    with pytest.raises(ddmlab.UserError, match=r"solver `eager` \(from eager.py\) raised"):
        upper()


def test_registering_again_replaces(tmp_path):
    ddmlab.register(write(tmp_path / "mine.py", BOUND.replace("rate * t", "rate * t / 2")))
    assert upper("mine") != RIGHT
    ddmlab.register(write(tmp_path / "mine.py", BOUND))
    assert upper("mine") == RIGHT


def test_a_name_that_is_taken_is_refused_and_left_as_it_was():
    with pytest.raises(ddmlab.UserError, match=r"Both ddmlab and .* `linear`"):
        ddmlab.register(linear=ddmlab.Model(bound="weibull").bound.plugin.cls)
    assert upper() == RIGHT


def test_a_studys_plugins_are_forgotten_after_it(tmp_path):
    with registry.registered([write(tmp_path / "mine.py", BOUND)]):
        assert upper("mine") == RIGHT
    with pytest.raises(ddmlab.UserError, match="There is no bound `mine`"):
        upper("mine")


@pytest.mark.parametrize(
    ("sources", "classes", "message"),
    [
        (["absent.py"], {}, "There is no file absent.py"),
        ([ddmlab.Bound], {}, r"register\(mine=MyBound\)"),
        ([], {"mine": dict}, "not a plugin's class"),
    ],
)
def test_other_things_cannot_be_registered(sources, classes, message):
    with pytest.raises(ddmlab.UserError, match=message):
        ddmlab.register(*sources, **classes)


def test_each_plugin_gets_the_helper_beside_it(tmp_path):
    for name, scale in (("whole", 1), ("half", 0.5)):
        write(tmp_path / name / "helper.py", f"SCALE = {scale}")
        text = BOUND.replace("* t", "* t * SCALE").replace("mine", name)
        ddmlab.register(write(tmp_path / name / "bound.py", "from helper import SCALE\n" + text))
    assert upper("whole") == RIGHT != upper("half")


def test_a_helper_that_workers_could_not_find_is_refused(tmp_path):
    write(tmp_path / "helper.py", "")
    write(tmp_path / "toolbox" / "__init__.py", "")
    late = BOUND.replace("return 1 -", "import helper; return 1 -")
    ddmlab.register(write(tmp_path / "late.py", late))
    with pytest.raises(ddmlab.UserError, match=r"helper.py: import it at the file's top"):
        upper("mine")
    with pytest.raises(ddmlab.UserError, match="the folder toolbox cannot be sent to workers"):
        ddmlab.register(write(tmp_path / "nested.py", "import toolbox\n" + BOUND))


def test_the_built_in_lognormal_gives_way_to_a_users_own():
    class Mine(Uniform):
        pass

    def shape():
        return ddmlab.Model(variability={"start": "lognormal"}).variability["start"].plugin

    assert shape().built_in
    with registry.registered([]):
        ddmlab.register(lognormal=Mine)
        assert shape().cls is Mine


def test_the_core_holds_no_words_of_a_built_in_selector_or_solver():
    """Format 1 is read by the names that it had, and `pbcm` is also the name of a table."""
    for path in Path(ddmlab.__file__).parent.rglob("*.py"):
        nodes = ast.walk(ast.parse(path.read_text("utf-8")))
        texts = [x.value for x in nodes if isinstance(x, ast.Constant) and isinstance(x.value, str)]
        if path.name != "format_1.py":
            assert not re.search(r"PBCM|volterra|\bseries\b", " ".join(texts)), path
