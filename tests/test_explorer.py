"""The explorer, worked by made-up mouse events on a figure that no screen shows."""

from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.backend_bases import MouseEvent

import ddmlab
from ddmlab.explorer import call, screens

VALUES = {"a": 2, "k": 0.05, "v": "k * coherence", "ter": 0.3, "sz": 0.2, "rate": 0.4}
TRUTH = ddmlab.Model(bound="linear", parameters=VALUES)
CONDITIONS = {"coherence": [5, 40]}
STUDY = {
    "design": {"factors": CONDITIONS, "trials": 200, "subjects": 2},
    "models": {
        "truth": {"bound": "linear", "parameters": VALUES},
        "fixed": {"parameters": {"v": {"by": "coherence"}}},
        "collapsing": {"extends": "fixed", "bound": "linear"},
    },
    "simulate": {},
    "fit": {},
}


def explore(*arguments, **keys):
    return ddmlab.explore(*arguments, **keys, show=False)


def drag(explorer, label, value):
    """Press on a slider's handle, and move it without letting go."""
    slider, canvas = explorer.sliders[label], explorer.figure.canvas
    for event, x in (("button_press_event", slider.val), ("motion_notify_event", value)):
        place = slider.ax.transData.transform((x, 0.5))
        canvas.callbacks.process(event, MouseEvent(event, canvas, *place, button=1))


def curve(explorer, title):
    """The times, and the upper response's density, in the panel with this title."""
    (ax,) = (each for each in explorer.figure.axes if each.get_title() == title)
    times, densities = ax.lines[0].get_data()
    return times[: len(times) // 2], densities[: len(times) // 2]


def test_the_sliders_start_from_the_fit_that_a_run_makes(tmp_path):
    result = ddmlab.run(STUDY, tmp_path, report=False)
    rows = result.parameters.query("model == 'collapsing' and subject == '2' and free")
    for source in (STUDY, result):
        values = explore(source, subject=2).values
        started = [x for label, x in values.items() if label != "zr"]  # which study.yaml names
        assert sorted(started) == pytest.approx(sorted(rows["estimate"]), rel=1e-6)


def test_a_drag_draws_the_model_at_the_new_value():
    explorer = explore(TRUTH, conditions=CONDITIONS)
    canvas = explorer.figure.canvas
    canvas.draw()
    before = np.array(canvas.buffer_rgba())
    drag(explorer, "rate", 1.5)
    assert explorer.values["rate"] == pytest.approx(1.5, abs=0.03)

    times, densities = curve(explorer, "coherence 40")
    expected = ddmlab.predict(explorer.model, CONDITIONS).pdf(times)[1, 0]
    assert densities == pytest.approx(expected, abs=0.02 * expected.max())

    quickly = np.array(canvas.buffer_rgba())
    canvas.draw()
    assert (quickly != before).any()
    assert (quickly == np.array(canvas.buffer_rgba())).all()


def test_the_status_gives_the_objective_or_why_there_is_none():
    trials = ddmlab.simulate(TRUTH, CONDITIONS, trials=200)
    model = ddmlab.Model(extends=TRUTH, parameters={"a": "free"})
    explorer = explore(model, trials)
    explorer.set({"a": 1.5})
    assert explorer.status.startswith(f"G² is {ddmlab.objective(model, trials)([1.5]):,.1f},")
    explorer.set({"a": 1, "sz": 1.4})
    assert "past a bound" in " ".join(explorer.status.split())
    explorer.set({"sz": 0.2})
    assert explorer.status.startswith("G² is")


def test_the_responses_have_the_names_that_the_data_give():
    trials = ddmlab.simulate(TRUTH, CONDITIONS, trials=200)
    trials["key"] = np.where(trials.pop("response"), "left", "right")
    explorer = explore(TRUTH, ddmlab.read_trials(trials, response="key", upper="left"))
    assert {"left", "right"} <= {x.get_text() for ax in explorer.figure.axes for x in ax.texts}


def test_a_hierarchical_study_is_scored_by_likelihood():
    study = {"data": {"subject": "subject"}, "models": STUDY["models"], "hierarchical": {}}
    trials = ddmlab.simulate(TRUTH, CONDITIONS, trials=12, subjects=3)
    assert explore(study, trials).status.startswith("−2 ln L is")


def test_a_covariate_is_pooled_within_panels():
    conditions = {"coherence": list(range(1, 31)), "cue": ["left", "right"]}
    times, densities = curve(explore(TRUTH, conditions=conditions), "cue left")
    expected = ddmlab.predict(TRUTH, conditions).pdf(times)[::2, 0].mean(axis=0)
    assert densities == pytest.approx(expected, abs=0.02 * expected.max())


def test_free_parameters_with_no_data_start_at_possible_values():
    free = dict.fromkeys(["eta", "sz", "st"], "free")
    explorer = explore(ddmlab.Model(bound="weibull", noise=0.1, parameters=free))
    assert explorer.values["a"] == pytest.approx(0.15)
    assert curve(explorer, "All trials")[1].max() > 0.5


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"name": "colapsing"}, "Did you mean `collapsing`"),
        ({"subject": 9}, "No subject `9`"),
        ({"by": "coherense"}, "Did you mean `coherence`"),
        ({"conditions": {"coherence": list(range(50))}}, "53 sliders"),
    ],
)
def test_a_mistake_is_named(keys, message):
    with pytest.raises(ddmlab.UserError, match=message):
        explore(STUDY, **keys)


def test_with_no_screen_the_command_gives_the_remedy(cli, monkeypatch):
    monkeypatch.setattr(pyplot, "get_backend", lambda: "agg")
    assert "pip install PySide6-Essentials" in cli("explore", "quickstart", status=2)


def test_the_command_prints_the_values_at_the_end(cli, monkeypatch):
    monkeypatch.setattr(call, "find_screen", screens.Screen)
    assert "kappa: 0.64\n" in cli("explore", "quickstart", "--model", "experiment_5")


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # between Jupyter's own packages
def test_the_notebook_runs_and_shows_a_live_figure(tmp_path, monkeypatch):
    nbclient, nbformat = map(pytest.importorskip, ["nbclient", "nbformat"])
    if not find_spec("ipympl"):  # importing it would change this process's backend
        pytest.skip("needs ipympl")
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = nbformat.read(Path(__file__).parents[1] / "docs/tutorials/notebook.ipynb", 4)
    notebook.cells.append(nbformat.v4.new_code_cell("ddmlab.plot.bounds(result);"))  # no widget
    nbclient.execute(notebook, cwd=str(tmp_path))
    shown = [x.get("data", {}) for cell in notebook.cells for x in cell.get("outputs", ())]
    assert sum("application/vnd.jupyter.widget-view+json" in each for each in shown) == 1
    assert sum("image/png" in each for each in shown) == 3
