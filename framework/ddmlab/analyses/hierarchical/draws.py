"""All the draws, in the layout that ArviZ reads."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np

from ddmlab.analyses.hierarchical.posterior import Posterior
from ddmlab.analyses.protocol import in_scenario
from ddmlab.errors import UserError, suggestion
from ddmlab.language.labels import BASE
from ddmlab.results.loaded import LoadedFile

Variable = tuple[str, list[str], list[str], np.ndarray]
"""A name, the leading dimensions, the labels of the last one, and the draws."""


def file_of(model: str) -> str:
    return f"posterior/{quote(model, safe=' ')}.nc"


def sampled_model(name: str | None, sampled: Collection[str]) -> str:
    """Where there is only one, it needs no name."""
    if name is None and len(sampled) == 1:
        return next(iter(sampled))
    if name is None or name not in sampled:
        raise UserError(f"Name a model that was sampled. {suggestion(name, sampled)}")
    return name


def kept_in_folder(folder: Path, sections: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    paths = {
        scenario: {x: folder / in_scenario(file_of(x), scenario) for x in section["models"]}
        for scenario, section in sections.items()
    }
    every = (path for own in paths.values() for path in own.values())
    return {"draws": partial(_read, paths, {x: LoadedFile(x) for x in every if x.is_file()})}


def _read(
    paths: Mapping[str, Mapping[str, Path]],
    files: Mapping[Path, LoadedFile],
    model: str | None = None,
    *,
    scenario: str = BASE,
) -> Any:
    import xarray

    if scenario not in paths:
        raise UserError(f"Name a `scenario` that was sampled. {suggestion(scenario, paths)}")
    path = paths[scenario][sampled_model(model, paths[scenario])]
    if path in files:
        files[path].check_unchanged()
    try:
        with xarray.open_datatree(path, engine="h5netcdf") as tree:
            return tree.load()
    except OSError:
        message = "This file is missing or damaged. Run the study again."
        raise UserError(message, source=str(path)) from None


def as_tree(posterior: Posterior, subjects: Sequence[str]) -> Any:
    """An xarray DataTree, with variables such as `v_mean`, `v_sd` and `v_subject`."""
    import xarray

    chains, length, _ = posterior.draws.population.shape
    coordinates: dict[str, Any] = {"chain": range(chains), "draw": range(length)}
    coordinates["subject"] = list(subjects)
    variables = {}
    for written, leading, labels, draws in _variables(posterior):
        name = written.replace("/", "_")  # which would begin a group in the file
        if labels == [""]:
            variables[name] = leading, draws[..., 0]
        else:
            variables[name] = [*leading, f"{name}_level"], draws
            coordinates[f"{name}_level"] = labels
    dataset = xarray.Dataset(variables, coordinates, attrs={"inference_library": "ddmlab"})
    return xarray.DataTree.from_dict({"posterior": dataset})


def _variables(posterior: Posterior) -> Iterator[Variable]:
    quantities, outcomes = posterior.quantities, posterior.target.outcomes().each
    for name, own in _by_name([f"{x.parameter}_{x.statistic}" for x in quantities]):
        parts = ((x.group, x.level, x.versus) for x in map(quantities.__getitem__, own))
        labels = ["; ".join(filter(None, each)) for each in parts]
        yield name, ["chain", "draw"], labels, posterior.draws.population[..., own]
    for name, own in _by_name([f"{each.name}_subject" for each in outcomes]):
        labels = [outcomes[i].level for i in own]
        yield name, ["chain", "draw", "subject"], labels, posterior.draws.subjects[..., own]


def _by_name(names: list[str]) -> Iterator[tuple[str, list[int]]]:
    places = sorted(range(len(names)), key=lambda i: names.index(names[i]))
    return ((name, list(own)) for name, own in groupby(places, names.__getitem__))
