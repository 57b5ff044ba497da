"""What a run says of itself, so that its report has nothing to guess."""

import platform
from typing import Any

import attrs
import numpy as np

from ddmlab import registry
from ddmlab.analyses.protocol import Setup
from ddmlab.data.response_names import BY_BOUND
from ddmlab.errors import UserError
from ddmlab.interfaces.bound import declared_parameters
from ddmlab.interfaces.description import Description
from ddmlab.jobs.sources import version
from ddmlab.language.structuring import unstructure
from ddmlab.model.spec.choices import Choice
from ddmlab.report import words
from ddmlab.results.results import FORMAT

_UNDESCRIBED = {
    "solver": "Distributions of decision times were computed by the solver {}.",
    "selector": "The models were compared by the selector {}.",
}


def described(choice: Choice, *arguments: Any) -> dict[str, Any]:
    """What a plugin says of itself. The `arguments` are those of its `describe_methods`."""
    plugin = choice.plugin
    parameters = declared_parameters(plugin.cls)
    with plugin.blamed():
        values = {name: np.array([[(x.low + x.high) / 2]]) for name, x in parameters.items()}
        built = plugin.build(choice.options | values)
        description = built.describe_methods(*arguments)
    if description is None:
        name = words.plugin(choice.written())
        description = Description(_UNDESCRIBED.get(plugin.kind, "").format(name))
    if not isinstance(description, Description):
        raise UserError(f"{plugin} must return a ddmlab.Description from `describe_methods`.")
    meanings = {name: {"meaning": x.meaning, "unit": x.unit} for name, x in parameters.items()}
    own = {"kind": plugin.kind, "name": plugin.name, "parameters": meanings}
    return own | unstructure(attrs.asdict(description))


def describe_models(setup: Setup) -> None:
    """Ask before any work, so that a plugin's fault cannot cost a finished run."""
    choices = {
        (choice.plugin, repr(choice.options)): choice
        for model in setup.models.values()
        for choice in (model.bound, *model.variability.values(), *model.solvers)
        if not choice.links  # whose own words might give a value for an option that is estimated
    }
    setup.plugins += map(described, choices.values())


def filled_sections(setup: Setup) -> dict[str, Any]:
    """As a study would give them, with every default filled in."""
    sections = setup.sections | {key: plan.section for key, plan in setup.plans.items()}
    filled = {
        "seed": setup.seed,
        "data": setup.data,
        "design": setup.design,
        "models": {name: model.written() for name, model in setup.models.items()},
        **{each.key: None for each in setup.analyses},  # for their order
        **sections,
    }
    return {key: unstructure(each) for key, each in filled.items() if each is not None}


def facts(setup: Setup) -> dict[str, Any]:
    """The keys of run.json that each scenario has."""
    trials, solved_by = setup.trials, set().union(*setup.solvers.values())
    columns = [*(trials.columns if trials else ()), *(setup.design.factors if setup.design else ())]
    models = {
        name: {
            "bounds_move": not model.bound.plugin.cls.is_fixed,
            "drift_changes": name in setup.solvers and model.drift_changes(columns),
            "solvers": sorted(setup.solvers.get(name, ())),
        }
        for name, model in setup.models.items()
    }
    used = (x for x in setup.plugins if x["kind"] != "solver" or x["name"] in solved_by)
    return {
        "simulated": setup.simulated,
        "data_hash": None if trials is None else trials.digest,
        "ledger": None if trials is None else trials.ledger.to_dict(),
        "untimed": setup.window.untimed,
        "side": None if trials is None else trials.side,
        "responses": list(setup.recorded.response_names if setup.recorded else BY_BOUND),
        "skipped": setup.skipped,
        "notes": setup.notes,
        "data_sets": setup.data_sets,
        "models": models,
        "plugins": list({repr(x): x for x in used if x["methods"] or x["parameters"]}.values()),
    }


def versions() -> dict[str, Any]:
    packages = {"ddmlab", "numpy", "scipy", "pandas"}
    packages |= {plugin.origin for plugin in registry.installed().plugins}
    installed = {name: version(name) for name in sorted(packages)}
    return {"format": FORMAT, "versions": {"python": platform.python_version()} | installed}


def record_of_call(setup: Setup, failures: list[str]) -> tuple[dict[str, Any], dict[str, Any]]:
    """What would be study.yaml and run.json, had this call from Python been a study."""
    return filled_sections(setup), versions() | facts(setup) | {"failures": failures}
