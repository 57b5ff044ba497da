"""Importing a plugin file, and the helper files beside it, so that all travel to workers.

Workers cannot import them, so their code is pickled by value. Each module's `__source__` goes into
the keys of jobs. Each import makes new modules, so an edit is never hidden by an older copy.
"""

import builtins
import itertools
import sys
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any

from ddmlab.errors import UserError
from ddmlab.registry.plugin import raised

_PACKAGE = "ddmlab_local"
_numbers = itertools.count(1)


def import_file(path: Path) -> ModuleType:
    if not path.is_file():
        raise UserError(f"There is no file {path}. Give the path of the plugin's .py file.")
    importer = _Importer(path.resolve().parent)
    try:
        module = importer.load(path)
    except (Exception, SystemExit) as error:
        raise UserError(f"The plugin {path.name} {raised(error, _PACKAGE)}. Mend it.") from error
    importer.finish()
    return module


class _Importer:
    """Stands in for `__import__` in a plugin's files, and looks beside them first."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._modules: dict[str, ModuleType] = {}
        self._sources: list[str] = []
        self._finished = False

    def load(self, path: Path) -> ModuleType:
        source = decode_source(path.read_bytes())
        module = ModuleType(f"{_PACKAGE}.{path.stem}_{next(_numbers)}")
        scope = {**vars(builtins), "__import__": self._import}
        vars(module).update(__file__=str(path), __builtins__=scope)
        self._modules[path.stem] = sys.modules[module.__name__] = module
        self._sources.append(source)
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
        return module

    def finish(self) -> None:
        import cloudpickle

        self._finished = True
        for module in self._modules.values():
            vars(module)["__source__"] = "\0".join(self._sources)
            cloudpickle.register_pickle_by_value(module)

    def _import(self, name: str, globals: Any = None, *args: Any, **keywords: Any) -> ModuleType:
        first = name.partition(".")[0]
        file = self._folder / f"{first}.py"
        # A plugin may share its name with the library that it wraps.
        if file.is_file() and file.name != Path((globals or {}).get("__file__", "")).name:
            if self._finished:
                raise ImportError(f"workers cannot find {file.name}: import it at the file's top")
            return self._modules.get(first) or self.load(file)
        try:
            return builtins.__import__(name, globals, *args, **keywords)
        except ModuleNotFoundError as error:
            if error.name == first and (self._folder / first).is_dir():
                raise ImportError(
                    f"the folder {first} cannot be sent to workers. Install it as a package, or "
                    "move its files beside the plugin"
                ) from None
            raise
