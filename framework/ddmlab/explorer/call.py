"""`ddmlab.explore`: from a study, a model or results to the scene that is shown."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from ddmlab.analyses.conditions import conditions_for
from ddmlab.analyses.fit.analysis import FitPlan
from ddmlab.analyses.fit.settings import fit_settings
from ddmlab.analyses.protocol import Setup
from ddmlab.errors import UserError, check_choice, located, suggestion
from ddmlab.explorer.scene import Scene
from ddmlab.explorer.screens import Screen, find_screen
from ddmlab.explorer.view import Explorer
from ddmlab.fitting.datasets import as_trials, prepare
from ddmlab.fitting.estimates import Fitter
from ddmlab.fitting.fit import Fit, FitTask
from ddmlab.fitting.search.nesting import nested_in
from ddmlab.language.structuring import structure
from ddmlab.model.engine.simulation import Design
from ddmlab.model.spec.model import Model
from ddmlab.results.fitted import chosen
from ddmlab.results.results import Results
from ddmlab.study.checked import open_study
from ddmlab.study.finder import find_studies


def explore(
    source: Any,
    data: Any = None,
    *,
    conditions: Mapping[str, Sequence] | None = None,
    name: str | None = None,
    subject: Any = None,
    by: str | Sequence[str] | None = None,
    show: bool = True,
) -> Explorer:
    """Show sliders for a model's parameters, in a window or in the notebook that calls this.

    `source` is a study, a `Model` or results. Where there are data, the sliders start from the fit
    to one `subject`. `conditions` are factors to cross in place of any data. `name` chooses the
    model, and `by` the columns that make the panels. With `show=False` nothing is opened.
    """
    screen = find_screen() if show else Screen()  # before a fit, which may take a while
    setup = _setup_of(source, data)
    if conditions is not None:
        with located("conditions"):
            design = structure(Design, {"factors": conditions})
        setup = attrs.evolve(setup, design=design, recorded=None, trials=None)
    scene = _scene_of(setup, name, subject, [by] if isinstance(by, str) else by)
    explorer = Explorer(scene, screen.new_figure(f"ddmlab: {scene.title}"))
    screen.show(explorer.figure)
    return explorer


def _setup_of(source: Any, data: Any) -> Setup:
    if isinstance(source, Model):
        return Setup([], {}, {source.name: source}, None if data is None else as_trials(data))
    if isinstance(source, Results):
        if data is not None:
            raise UserError("Results bring their own data. Leave `data` out, or give a model.")
        if source.folder is None:
            return source.setup
        source = source.folder / "study.yaml"
    if not isinstance(source, str | Path | Mapping):
        raise UserError("Give a study, a `ddmlab.Model`, or the results of a fit.")
    with open_study(source if isinstance(source, Mapping) else _one_study(source), data) as study:
        return study.base


def _one_study(name: str | Path) -> Path:
    first, *others = paths = find_studies(name)
    if others:
        hint = suggestion("", (f"{name}/{path.stem}" for path in paths))
        raise UserError(f"`{name}` holds several studies. {hint}")
    return first


def _scene_of(setup: Setup, name: str | None, subject: Any, by: Sequence[str] | None) -> Scene:
    models = setup.models
    if name is None:
        name = max(models, key=lambda each: len(models[each].free))
    check_choice("model", name, models)
    if setup.trials is not None:
        return Scene.of_fit(_fit(setup, name, subject), setup.trials.response_names, by)
    if subject is not None:
        raise UserError("There are no data, so there is no subject to choose. Leave it out.")
    conditions = conditions_for({name: models[name]}, setup)
    return Scene.of_model(name, models[name], conditions, setup.window, by)


def _fit(setup: Setup, name: str, subject: Any) -> Fit:
    """The fit that a run would make. Making it anew is quick, and it cannot be out of date."""
    assert setup.trials
    plan, settings = setup.plans.get("fit"), fit_settings(setup)
    if plan is None and "hierarchical" in setup.plans:  # whose trials may be too few for bins
        settings = attrs.evolve(settings, objective="likelihood")
    models = (plan.models if isinstance(plan, FitPlan) else {}) | {name: setup.models[name]}
    datasets = prepare(models, setup.trials, settings)
    models = {key: each.widened(datasets.time_scales) for key, each in models.items()}
    known = list(datasets.by_subject)
    subject = known[0] if subject is None else chosen("subject", subject, known)
    model, dataset = models[name], datasets.by_subject[subject]
    nested = nested_in(model, models.values())
    estimate = Fitter(dataset, settings).fit(model, nested)
    return FitTask(name, subject, model, dataset, settings, nested).solved(estimate)
