"""The tables in files that R, MATLAB, SPSS and Stata save."""

import tempfile
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ddmlab.data.read.archives import refusing_damage
from ddmlab.data.read.formats import SAVED_BY
from ddmlab.errors import UserError


def saved_tables(suffix: str, content: bytes) -> dict[str, pd.DataFrame | np.ndarray]:
    """Each table by its variable's name. A matrix, whose columns have no names, stays an array."""
    with tempfile.TemporaryDirectory() as folder, refusing_damage(), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of classes, such as R's tibble, that are read as plain
        path = Path(folder, f"data{suffix}")  # not every library reads from memory
        path.write_bytes(content)
        try:
            tables = dict(_tables_in(_load(path), ""))
        except ImportError:
            raise UserError(
                f"{SAVED_BY[suffix]} files need more packages. Install them with "
                '`pip install "ddmlab[formats]"`, or in a clone `pip install ".[formats]"`.'
            ) from None
    if not tables:
        raise UserError("It holds no table, nor columns of one length. Save the trials as a table.")
    return tables


def _load(path: Path) -> Any:
    match SAVED_BY[path.suffix]:
        case "R":
            import rdata

            return rdata.read_rds(path) if path.suffix == ".rds" else rdata.read_rda(path)
        case "MATLAB":
            # Importing it sets this option, which must not outlast the reading.
            with pd.option_context("future.infer_string", True):
                import matio

                return matio.load_from_mat(path)
        case "SPSS":
            return pd.read_spss(path)
    return pd.read_stata(path)


def _tables_in(value: Any, name: str) -> Iterator[tuple[str, pd.DataFrame | np.ndarray]]:
    """Data frames, matrices, struct arrays, and the longest vectors of a struct or workspace."""
    if isinstance(value, pd.DataFrame):
        yield name, _with_plain_cells(value)
    elif isinstance(value, Mapping):
        vectors = {key: np.ravel(each) for key, each in value.items() if _is_vector(each)}
        longest = max(map(len, vectors.values()), default=0)
        columns = {key: each for key, each in vectors.items() if len(each) == longest}
        if len(columns) > 1:
            yield from _tables_in(pd.DataFrame(columns), name or "workspace")
        for key, each in value.items():
            yield from _tables_in(each, f"{name}.{key}" if name else str(key))
    elif isinstance(value, np.ndarray) and value.dtype.names:
        fields = {key: value[key].ravel() for key in value.dtype.names}
        if value.size == 1:
            yield from _tables_in({key: each[0] for key, each in fields.items()}, name)
        else:
            yield from _tables_in(pd.DataFrame(fields), name)
    elif isinstance(value, np.ndarray) and value.ndim == 2 and min(value.shape) > 1:
        yield name, _with_plain_cells(pd.DataFrame(value)).to_numpy()


def _is_vector(value: Any) -> bool:
    if not isinstance(value, np.ndarray | pd.Categorical) or getattr(value.dtype, "names", None):
        return False
    return value.size > 1 and value.size == max(value.shape)


def _with_plain_cells(frame: pd.DataFrame) -> pd.DataFrame:
    """MATLAB wraps each cell of a cell array or struct array in an array of its own."""

    def unwrapped(cell: Any) -> Any:
        if isinstance(cell, np.ndarray) and cell.size < 2:
            return cell.item() if cell.size else None
        return cell

    return frame.apply(lambda cells: cells.map(unwrapped) if cells.dtype == object else cells)
