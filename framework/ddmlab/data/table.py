"""The cells of every row that was read, as numbers or as levels, and where each row came from."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from ddmlab.data.factors import Factor, combine, select
from ddmlab.errors import UserError, suggestion
from ddmlab.language.expressions import Expression
from ddmlab.language.labels import (
    PLACEHOLDERS,
    as_numbers,
    fold,
    is_numeric,
    name_key,
    not_a_number,
    value_key,
)

if TYPE_CHECKING:
    import pandas as pd


@attrs.frozen(eq=False)
class RawTable:
    """Columns as they were read, which are cleaned when first used.

    `file` indexes `paths` for each row. `filler` marks blank rows and repeats of the header.
    `origins` gives the files' columns that each column was computed from.
    """

    frame: "pd.DataFrame"
    paths: Sequence[Path]
    file: np.ndarray
    filler: np.ndarray
    names_by_file: list[frozenset[str]]
    origins: dict[str, frozenset[str]]
    _factors: dict[str, Factor] = attrs.field(factory=dict, init=False)

    @classmethod
    def of(
        cls, frames: Sequence["pd.DataFrame"], paths: Sequence[Path], fillers: Sequence[np.ndarray]
    ) -> "RawTable":
        import pandas as pd

        frame = pd.concat(frames) if len(frames) > 1 else frames[0]
        file = np.repeat(np.arange(len(frames)), [len(each) for each in frames])
        names = [frozenset(each.columns) for each in frames]
        origins = {name: frozenset({name}) for name in frame.columns}
        return cls(frame, paths, file, np.concatenate(fillers), names, origins)

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def names(self) -> list[str]:
        return list(self.origins)

    def find(self, name: str) -> str:
        """The column's own spelling of `name`."""
        for each in (name, *self.origins):
            if each in self.origins and fold(each) == fold(name):
                return each
        raise UserError(f"The data have no column `{name}`. {suggestion(name, self.origins)}")

    def place(self, row: int) -> str:
        where = f"row {self.frame.index[row]}"
        return f"{self.paths[self.file[row]]}, {where}" if self.paths else where

    def factor(self, name: str) -> Factor:
        if name not in self._factors:
            factor = Factor.of(self._raw(name))
            if len(self.paths) > 1 and factor.twins:
                # If no file has both `01` and `1`, a spreadsheet has stripped some files' zeros.
                merged = Factor.of(self._raw(name), value_key)
                if self._levels_in_files(merged) == self._levels_in_files(factor):
                    factor = merged
            self._factors[name] = factor
        return self._factors[name]

    def codes(self, name: str) -> np.ndarray:
        """As `factor(name).codes`, but quick for measurements, which have many distinct values."""
        raw = self._raw(name)
        return raw.factorize(sort=True)[0] if raw.dtype.kind == "f" else self.factor(name).codes

    def subjects(self, name: str) -> Factor:
        raw = self._raw(name)
        return self.factor(name) if raw.dtype.kind in "iu" else Factor.of(raw, name_key)

    def cells(self, name: str) -> np.ndarray:
        raw = self._raw(name)
        if not is_numeric(raw):
            return self.factor(name).cells
        return raw.to_numpy(float, na_value=np.nan) if raw.hasnans else np.asarray(raw)

    def file_factor(self) -> Factor:
        """Each row's file, by its name, with as many of its folders as tell the files apart."""
        names = [path.stem for path in self.paths]
        if len(set(map(name_key, names))) < len(names):
            full = [path.resolve() for path in self.paths]
            names = [path.relative_to(os.path.commonpath(full)).as_posix() for path in full]
        files = Factor.of(np.array(names, object), name_key)
        return Factor(files.codes[self.file], files.levels)

    def parse(self, text: str) -> Expression:
        return Expression.parse(text, self.origins, any_case=True)

    def origins_of(self, expression: Expression) -> frozenset[str]:
        return frozenset().union(*(self.origins[name] for name in expression.names))

    def evaluate(self, expression: Expression) -> np.ndarray:
        return self._evaluate(expression, np.ones(len(self), bool), lambda cells: cells)

    def numbers(self, expression: Expression, rows: np.ndarray) -> np.ndarray:
        return self._evaluate(expression, rows, lambda x: as_numbers(x, f"`{expression.text}`"))

    def check_arithmetic(self, expression: Expression, rows: np.ndarray) -> None:
        """Stop at the first of `rows` in which a model's expression takes text for a number."""
        names = sorted(expression.names & self.origins.keys())
        if all(is_numeric(self.factor(name).levels) for name in names):
            return
        combination, _ = combine([self.factor(name) for name in names], rows)
        examples = np.zeros(len(self), bool)
        examples[np.flatnonzero(rows)[np.unique(combination, return_index=True)[1]]] = True
        missing = np.isnan(self.numbers(expression, examples))
        for row in np.flatnonzero(examples)[missing & ~missing.all()]:
            for name in names:
                factor = self.factor(name)
                if value_key(cell := factor.levels[factor.codes[row]]) in PLACEHOLDERS:
                    raise not_a_number(f"`{name}`", cell, self.place(row))

    def with_column(self, name: str, expression: Expression) -> "RawTable":
        return self.with_cells(name, self.evaluate(expression), self.origins_of(expression))

    def with_cells(
        self, name: str, cells: np.ndarray, origins: frozenset[str] = frozenset()
    ) -> "RawTable":
        frame = self.frame.copy(deep=False)
        frame[name] = cells
        return attrs.evolve(self, frame=frame, origins=self.origins | {name: origins})

    def _levels_in_files(self, factor: Factor) -> int:
        return len(np.unique(factor.codes * len(self.paths) + self.file))

    def _raw(self, name: str) -> Any:
        raw = self.frame[name]
        if raw.dtype == np.float32:  # so that its 0.1 equals the 0.1 of a study
            return raw.astype(str).astype(float)
        if raw.dtype == object:  # a DataFrame may hold anything, even what cannot be hashed
            return raw.map(lambda x: str(x) if isinstance(x, list | dict | np.ndarray) else x)
        return raw

    def _evaluate(self, expression: Expression, rows: np.ndarray, convert: Callable) -> np.ndarray:
        """Evaluate for `rows`. If a cell cannot be used, halve the rows until it is found.

        A name that is no column is a model's parameter, and stands at 1.
        """
        columns = {name: self.cells(name) for name in expression.names & self.origins.keys()}
        parameters = dict.fromkeys(expression.names - columns.keys(), np.array(1.0))

        def attempt(rows: np.ndarray) -> np.ndarray:
            values = {name: select(cells, rows) for name, cells in columns.items()}
            return np.broadcast_to(
                convert(expression.evaluate(values | parameters)), int(np.count_nonzero(rows))
            )

        try:
            return attempt(rows)
        except UserError as error:
            mistake = error
        while (count := np.count_nonzero(rows)) > 1:
            first = rows & (rows.cumsum() <= count // 2)
            try:
                attempt(first)
                rows = rows & ~first
            except UserError as error:
                mistake, rows = error, first
        mistake.source = self.place(int(rows.argmax()))
        raise mistake


def with_index_as_columns(frame: "pd.DataFrame") -> "pd.DataFrame":
    """Only an index that has a name is data."""
    named = [name for name in frame.index.names if name is not None and name not in frame]
    return frame.reset_index(named) if named else frame
