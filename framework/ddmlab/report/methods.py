"""The methods section, written from the study with its defaults filled in."""

from collections.abc import Iterator, Mapping
from typing import Any

from ddmlab.report import words
from ddmlab.report.model_text import model_sentences, solver_sentence
from ddmlab.report.references import Citations
from ddmlab.report.selector_text import selector_sentences
from ddmlab.report.view import View, distinct
from ddmlab.report.words import count, listed, names


def methods(view: View, cite: Citations) -> list[str]:
    """Paragraphs on the data, the models and the analysis."""
    fitting, sweep = [*_fitting(view, cite), *_intervals(view, cite)], list(_sweep(view, cite))
    analysis = [
        *(fitting + sweep if view.fitted else sweep + fitting),
        *selector_sentences(view, cite),
        *_scenarios(view),
        solver_sentence(view, cite),
        f"All computations used ddmlab {view.run['versions']['ddmlab']}, with the random seed "
        f"{view.study['seed']}.",
    ]
    parts = _data(view), model_sentences(view, cite), analysis
    return [paragraph for part in parts if (paragraph := " ".join(part))]


def _data(view: View) -> Iterator[str]:
    data, ledger = view.study.get("data") or {}, view.run.get("ledger")
    if "simulate" in view.study:
        yield f"Trials were simulated from the model `{view.setting('simulate', 'model')}`."
    if design := view.study.get("design"):
        factors = [
            f"`{name}` ({listed(map(words.level, levels), 8)})"
            for name, levels in (design.get("factors") or {}).items()
        ]
        if factors:
            yield f"The conditions were the levels of {' crossed with '.join(factors)}."
        drawn = "simulate" in view.study or view.setting("sweep", "data") == "simulated"
        if drawn and design.get("trials") and "trials" not in view.grid_keys:
            yield f"Each simulated subject had {_shown(design['trials'])} trials in each condition."
    if ledger and (data or view.fitted):
        subjects = sum(bool(each["used"]) for each in ledger["subjects"].values())
        kind = "simulated data" if view.simulated else "data"
        yield f"The {kind} were {count(ledger['used'], 'trial')} from {count(subjects, 'subject')}."
        if dropped := ledger["read"] - ledger["used"]:
            reasons = "; ".join(f"{why}: {n:,}" for why, n in ledger["dropped"].items())
            yield (
                f"Of {ledger['read']:,} rows, {words.percent(dropped / ledger['read'])} were "
                f"excluded ({reasons})."
            )
    if data and not view.simulated:
        yield f"The upper bound stood for the value {data['upper']} of `{data['response']}`."
    if rt_range := data.get("rt_range"):
        yield (
            f"RTs outside {rt_range[0]:g} to {rt_range[1]:g} s were excluded, and the predictions "
            "were truncated and renormalised to match."
        )
    if deadline := data.get("deadline"):
        yield f"Trials with no response by {deadline:g} s were modelled as timeouts."
    if view.skipped:
        yield f"{count(len(view.skipped), 'subject')} had too few usable trials to be fitted."


def _fitting(view: View, cite: Citations) -> Iterator[str]:
    if not (view.fitted or view.has("bias")):
        return
    fit = view.study["fit"]
    enough = f"at least {count(fit['min_responses'], 'time')}"
    has_trials = view.fitted or view.sweep_setting("data") != "exact"
    target = "each subject's data" if view.fitted else "each data set"
    if view.averaged and has_trials:
        target, within = "the averages", " within each group" * bool(view.setting("data", "group"))
        yield (
            f"Response proportions and RT quantiles were averaged over subjects{within} "
            f"({cite('averaging')}), a response's quantiles over those who made it {enough}."
        )
    if fit["objective"] == "likelihood":
        yield f"The models were fitted to {target} by maximum likelihood."
    else:
        shares = listed(f"{each:g}".removeprefix("0") for each in fit["quantiles"])
        yield (
            f"The models were fitted to {target} by minimising "
            f"{words.OBJECTIVES[fit['objective']]}, "
            f"with each response of each condition cut into bins at its {shares} RT quantiles "
            f"({cite('estimation')})."
        )
        if has_trials:
            sparse = f"with fewer than {count(fit['min_responses'], 'trial')}"
            if view.averaged:
                sparse = f"that under half of the subjects made {enough}"
            fate = "formed a single bin"
            if fit["sparse"] == "condition":
                fate = "was dropped, and the fit was conditioned on the other"
            yield f"A response {sparse} {fate}."
    if view.fitted:
        yield (
            "Each fit was the best of several Levenberg–Marquardt searches within the parameters' "
            "ranges, from points derived from the data and from the fit of any nested model."
        )


def _intervals(view: View, cite: Citations) -> Iterator[str]:
    if not (view.fitted and (replicates := view.setting("fit", "intervals"))):
        return
    resampled = view.averaged and len(view.run["ledger"]["subjects"]) > len(view.subjects)
    source = "resamples of the subjects" if resampled else "data sets simulated from each fit"
    yield (
        f"Standard errors came from refitting {replicates:,} {source} ({cite('efron')}). A 95% "
        "interval was the estimate ± t standard errors, on the scale on which these replicates "
        "were normal."
    )
    if resampled:
        yield "For n subjects, standard errors were multiplied by √(n/(n − 1))."
    if view.moving_models:
        yield (
            "The interval of the share of a bound that was lost was stretched to hold 0, unless "
            "fixed bounds fitted worse at the 5% level of χ² with one degree of freedom."
        )
    judged = ", by G² at the estimates," * (view.setting("fit", "objective") == "likelihood")
    if resampled:
        source = "averages of subjects who were each simulated from their own fit"
    yield f"Misfit was tested{judged} against refits of {source}."


def _sweep(view: View, cite: Citations) -> Iterator[str]:
    if not view.has("bias"):
        return
    sweep, bias = view.study["sweep"], view["bias"]
    generating, recovered = distinct(bias, "generating"), distinct(bias, "model")
    data = "the exact predictions of"
    if sweep["data"] != "exact":
        data = f"{count(sweep['replicates'], 'data set')} simulated from"
    grid = f", at each of {len(view.points):,} grid points" * (len(view.points) > 1)
    yield (
        f"In a recovery study, {names(recovered)} {'was' if len(recovered) == 1 else 'were'} "
        f"fitted to {data} "
        f"{'each of ' * (len(generating) > 1)}{names(generating)}{grid}."
    )
    if view.grid_keys:
        values = (
            f"`{key}` ({_values(sorted(bias[key].dropna().unique().tolist()))})"
            for key in view.grid_keys
        )
        yield f"The grid set {listed(values)}, in place of any values given above."
    start = "the true values" if sweep["start"] == "truth" else "points derived from the data"
    yield (
        f"Its searches began at {start}. A parameter was missed where its {view.estimate}, at "
        "any "
        f"level, was more than {view.tolerance} from the true value (cf. {cite('shapes')})."
    )


def _scenarios(view: View) -> Iterator[str]:
    if scenarios := view.study.get("scenarios"):
        changes = (
            f"`{name}` ({listed(_changes(own), 6) or 'no change'})"
            for name, own in scenarios.items()
        )
        yield (
            f"The whole analysis was repeated under {count(len(scenarios), 'scenario')}: "
            f"{listed(changes)}."
        )


def _changes(changes: Mapping[str, Any], path: str = "") -> Iterator[str]:
    for key, value in changes.items():
        if isinstance(value, Mapping):
            yield from _changes(value, f"{path}{key}.")
        else:
            yield f"`{path}{key}` " + ("removed" if value is None else f"set to {value}")


def _values(values: list[Any]) -> str:
    shown = list(map(words.level, values))
    return (
        ", ".join(shown)
        if len(shown) <= 5
        else f"{len(shown)} values from {shown[0]} to {shown[-1]}"
    )


def _shown(trials: Any) -> str:
    return f"`{trials}`" if isinstance(trials, str) else f"{trials:,.0f}"
