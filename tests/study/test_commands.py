"""The commands, as a user types them."""

import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

import ddmlab
from ddmlab import registry


def test_the_module_runs_as_a_command():
    printed = subprocess.check_output([sys.executable, "-m", "ddmlab", "--version"], text=True)
    assert printed == f"ddmlab {version('ddmlab')}\n"


def test_check_describes_the_work_and_writes_nothing(cli, write, small, here):
    printed = cli("check", write("small.yaml", small))
    assert "level: easy, hard" in printed
    assert "collapsing: 5 free parameters (a, v[easy], v[hard], ter, rate)" in printed
    assert "In all: 4 fits" in printed
    assert [path.name for path in here.iterdir()] == ["small.yaml"]


def test_check_says_when_a_sweep_leaves_the_designs_subjects_out(cli, write, small):
    swept = small + "sweep: {replicates: 3}\n"
    assert "Each data set is one subject" in cli("check", write("s.yaml", swept))
    assert "one subject" not in cli("check", write("s.yaml", swept + "fit: {level: average}"))


def test_a_run_prints_the_ledger_then_the_finding_then_the_folder(cli, write, small):
    cli("run", write("small.yaml", small), "--no-report")
    with Path("results/small/trials.csv").open() as file:
        write("mine.csv", file.read() + "[/b],easy,1,0.5\n1,easy,1,\n")
    write("marked.yaml", small.replace("fixed", "'[red]:dog:'") + "title: '[/bold] :smile:'")
    printed = cli("run", "marked.yaml", "--data", "mine.csv", "--no-report")
    in_order = [
        "[/bold] :smile:",
        "602 rows read, 601 used",
        "1 dropped: no response time",
        "[red]:dog:",
        "Subject `[/b]` was not fitted: it has 1 response",
        f"Results: {Path('results/marked')}",
    ]
    places = [printed.index(each) for each in in_order]
    assert places == sorted(places)
    assert printed.count("has 1 response") == 1
    checked = cli("check", "marked.yaml", "--data", "mine.csv")
    assert "Skipped: subject [/b] has 1 response" in checked


def test_failed_jobs_are_counted_and_the_rest_go_on(cli, write, small):
    plugin = """\
        import os, attrs, ddmlab

        @attrs.frozen
        class Brittle(ddmlab.Bound):
            rate: float = ddmlab.parameter(0, 3)

            def fraction(self, t):
                if os.path.exists("results"):
                    raise RuntimeError("snapped")
                return 1 / (1 + self.rate * t)

        @ddmlab.hookimpl
        def ddmlab_bounds():
            return {"brittle": Brittle}
        """
    write("brittle.py", plugin)
    write("s.yaml", small.replace("linear", "brittle") + "plugins: [brittle.py]")
    printed = cli("run", "s.yaml", "--jobs", 1, "--no-report", status=1)
    assert "2 computed, 0 reused, 2 failed" in printed
    assert printed.count("snapped") == 1
    result = ddmlab.load("results/s")
    assert result.fits["model"].tolist() == ["fixed"] * 2
    assert len(result.run["failures"]) == 2

    Path("results").rename("earlier")
    alone = """\
        data: {file: earlier/s/trials.csv, subject: subject}
        models: {only: {bound: brittle}}
        plugins: [brittle.py]
        """
    cli("run", write("t.yaml", alone), "--jobs", 1, "--no-report", status=1)
    with pytest.raises(AttributeError, match=r"They have none\. Jobs failed.*snapped"):
        _ = ddmlab.load("results/t").parameters


def test_several_studies_each_get_a_folder(cli, write, small):
    write("all/a.yaml", small)
    write("all/b.yml", small + "seed: 1")
    cli("run", "all", "--out", "out", "--no-report")
    assert not ddmlab.load("out/a").trials.equals(ddmlab.load("out/b").trials)
    assert ddmlab.run("all", "out", report=False)["b"].folder == Path("out/b")
    assert "would both write" in cli("run", "all", write("a.yaml", small), status=2)


def test_the_report_is_written_again_from_the_tables(cli, write, tables):
    study = write("s.yaml", "models: {m: {parameters: {a: 1, v: 1, ter: 0.2}}}\npredict:")
    cli("run", study, "--no-report")
    before = tables("results/s")
    assert not Path("results/s/report.html").exists()
    study.unlink()
    assert ddmlab.load("results/s").finding in cli("report", "results/s")
    assert Path("results/s/report.html").is_file()
    assert tables("results/s") == before


def test_examples_are_listed_and_copied_but_replace_nothing(cli, write):
    names = [line.split()[0] for line in cli("examples").split("\n\n")[0].splitlines()]
    assert {"quickstart", "ratcliff2013/grid"} <= set(names)
    mine = write("copies/quickstart.yaml", "mine")
    assert f"Kept {mine}" in cli("examples", "copies")
    assert mine.read_text() == "mine"
    assert all(Path("copies", f"{name}.yaml").is_file() for name in names)
    assert cli("check", "copies/ratcliff2013/grid.yaml") == cli("check", "ratcliff2013/grid")


def test_plugins_are_listed_with_the_packages_that_did_not_load(
    cli, write, monkeypatch, request, here
):
    write("broken-1.dist-info/METADATA", "Name: broken\nVersion: 1\n")
    write("broken-1.dist-info/entry_points.txt", "[ddmlab]\nbroken = no_such_module\n")
    monkeypatch.syspath_prepend(here)
    registry.installed.cache_clear()
    request.addfinalizer(registry.installed.cache_clear)
    printed = cli("plugins")
    assert "kappa (0 to 1), t_half" in printed
    assert "The package broken raised ModuleNotFoundError" in printed


@pytest.mark.parametrize("kind", ["bound", "distribution"])
def test_a_new_plugin_comes_with_a_sound_study(cli, kind):
    assert f"mine_{kind}.py" in cli("new", kind, "mine")
    cli("check", f"mine_{kind}.yaml")


def test_check_forecasts_the_time_of_a_run(cli, write):
    def forecast(replicates):
        study = f"""
            design: {{trials: 200}}
            models: {{truth: {{parameters: {{a: 1.5, v: 1, ter: 0.3}}}}, fitted: {{}}}}
            sweep: {{replicates: {replicates}}}
            """
        return cli("check", write("sweep.yaml", study)).split("Time: ")[1]

    assert forecast(1).startswith("a few seconds")
    assert re.match(r"about \d+ (second|minute|hour)s on one core", forecast(100_000))
