"""Results of format 1, whose run.json lacks the keys `models`, `plugins` and `responses`."""

from contextlib import suppress
from typing import Any

from ddmlab import registry
from ddmlab.analyses.record import described
from ddmlab.data.response_names import response_names
from ddmlab.errors import UserError
from ddmlab.language.expressions import Expression
from ddmlab.language.merging import merged
from ddmlab.language.parameters import TIME
from ddmlab.model.spec.choices import Choice
from ddmlab.report import words


def add_facts(study: dict[str, Any], run: dict[str, Any]) -> None:
    """Work them out from study.yaml, as far as the plugins that it names are still at hand."""
    run |= _facts(study)
    for name, changes in study.get("scenarios", {}).items():
        run["scenarios"][name] |= _facts(merged(study, changes, null_removes=True))


def _facts(study: dict[str, Any]) -> dict[str, Any]:
    models, named = {}, []
    for name, model in study["models"].items():
        moves, changes = model["bound"] != "fixed", _changes_in_time(model["parameters"]["v"])
        is_plain = not (moves or changes or model["parameters"]["leak"] != 0)
        # Format 1 did not record whether one of the study's own plugins took over the solving.
        usual = None if study.get("plugins") else "series" if is_plain else "volterra"
        solver = model["solver"] or usual
        named += [("bound", model["bound"]), ("solver", solver)]
        solvers = [words.plugin(solver)] if solver else []
        models[name] = {"bounds_move": moves, "drift_changes": changes, "solvers": solvers}
    for key in ("compare", "sweep"):
        named += [("selector", each) for each in study.get(key, {}).get("selectors", ())]
    averaged, plugins = study.get("fit", {}).get("level") == "average", []
    for kind, written in named:
        with suppress(UserError):
            arguments = [averaged] if kind == "selector" else []
            plugins.append(described(Choice(*registry.choose(kind, written)), *arguments))
    data = {"response": "", "upper": 1, "lower": None} | study.get("data", {})
    responses = response_names(data["response"], data["upper"], data["lower"])
    return {"models": models, "plugins": plugins, "responses": list(responses)}


def _changes_in_time(drift: Any) -> bool:
    with suppress(UserError):  # as for a column whose name has brackets
        return isinstance(drift, str) and TIME in Expression.parse(drift, None).names
    return False
