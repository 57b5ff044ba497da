"""The keys of a study's `fit` section, and which models they mean."""

import attrs

from ddmlab.analyses.protocol import Need, Setup
from ddmlab.errors import UserError, located
from ddmlab.fitting.settings import FitSettings
from ddmlab.model.spec.model import Model
from ddmlab.model.spec.selection import choose_models
from ddmlab.report import words


@attrs.frozen
class FitSection(FitSettings):
    models: tuple[str, ...] | None = None
    contrasts: dict[str, str] = attrs.Factory(dict)

    @property
    def settings(self) -> FitSettings:
        """The keys that hold for every fit. A stored fit does not depend on the others."""
        keys = attrs.asdict(self, recurse=False)
        del keys["models"], keys["contrasts"]
        return FitSettings(**keys)


def fit_settings(setup: Setup) -> FitSettings:
    return setup.sections.get("fit", FitSection()).settings


def models_to_fit(setup: Setup) -> dict[str, Model]:
    """The models that are fitted to the data, or an error if that leaves a study no work."""
    section = setup.sections.get("fit")
    names = section.models if section else None
    with located("fit", "models"):
        chosen = choose_models(setup.models, names, lambda model: model.free)
    others = [each for each in setup.asked if each.key != "fit"]
    needs = {each.key: setup.need_of(each) for each in others}
    dependants = [key for key, need in needs.items() if need is Need.FITS]
    has_other_work = len(others) > len(dependants)
    has_trials = setup.recorded is not None or any(each.makes_trials for each in others)
    is_fitted_otherwise = Need.TRIALS in needs.values()
    if not (section or dependants or (setup.data and not is_fitted_otherwise)):
        if not has_other_work:
            on_data = Need.FITS, Need.TRIALS
            keys = {x.key for x in setup.analyses if setup.need_of(x) not in on_data} - {"fit"}
            raise UserError(
                "This study has nothing to do. Add `data` to fit its models, or a "
                f"{words.names(sorted(keys), last='or')} section."
            )
        return {}
    serves_others = Need.FIT_SETTINGS in needs.values()
    asks_for_fits = dependants or names or (section and not serves_others)
    if chosen and not has_trials and (asks_for_fits or not has_other_work):
        raise UserError(
            "There are no trials to fit. Give a `file` under `data`, run with --data FILE, or add "
            "a `simulate` section.",
            ("data" if setup.data else "fit" if section else dependants[0],),
        )
    if not chosen and not has_other_work:
        raise UserError(
            "This study has nothing to do, since no model is fitted. Make a parameter `free`, "
            "list models under `fit`, or add a `predict` section.",
            ("fit", "models") if names is not None else ("models",),
        )
    return chosen if has_trials else {}
