"""Finding plugins by name, among installed packages and the files and modules that users add."""

import hashlib
import sys
import traceback
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from importlib.metadata import entry_points
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any

import attrs
import pluggy

from ddmlab.errors import UserError, located, suggestion
from ddmlab.interfaces import hooks
from ddmlab.interfaces.bound import Bound
from ddmlab.interfaces.distribution import VariabilityDistribution
from ddmlab.interfaces.selector import Selector
from ddmlab.interfaces.solver import Solver
from ddmlab.settings import structure

INTERFACES: dict[str, type] = {
    "bound": Bound,
    "distribution": VariabilityDistribution,
    "solver": Solver,
    "selector": Selector,
}


@attrs.frozen
class Plugin:
    """A class that some package or file offers under a name."""

    kind: str
    name: str
    cls: type[Any]
    origin: str = attrs.field(eq=False)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Turn an exception inside the block into an error that names this plugin."""
        try:
            yield
        except UserError:
            raise
        except Exception as error:
            raise self.fault(error) from error

    def fault(self, error: Exception) -> UserError:
        return UserError(f"{self} {_raised(error, self.cls.__module__)}. Mend the plugin.")

    def build(self, options: Mapping[str, Any]) -> Any:
        with self.blamed():
            return structure(self.cls, options) if attrs.has(self.cls) else self.cls(**options)

    def __str__(self) -> str:
        return f"The {self.kind} `{self.name}` (from {self.origin})"


@attrs.frozen
class Installed:
    """The plugins of installed packages, and why any package could not be loaded."""

    plugins: list[Plugin]
    broken: list[str]


_added: list[Plugin] = []


@cache
def installed() -> Installed:
    found = Installed([], [])
    for point in entry_points(group="ddmlab"):
        origin = point.dist.name if point.dist else point.module
        try:
            found.plugins.extend(_offers(point.load(), origin))
        except UserError as error:
            found.broken.append(error.message)
        except Exception as error:  # it must not stop studies that do not use it
            found.broken.append(f"The package {origin} {_raised(error, point.module)}.")
    return found


def available(kind: str | None = None) -> list[Plugin]:
    return [each for each in installed().plugins + _added if kind in (None, each.kind)]


def choose(kind: str, choice: Any) -> tuple[Plugin, dict[str, Any]]:
    """The plugin and options meant by a name, a class, an instance or {name: ..., option: ...}."""
    interface = INTERFACES[kind]
    if isinstance(choice, Mapping):
        if "name" not in choice:
            raise UserError(f"Say which {kind} these options are for, with `name`.")
        with located("name"):
            plugin, _ = choose(kind, choice["name"])
        return plugin, {key: value for key, value in choice.items() if key != "name"}
    if isinstance(choice, interface):
        options = attrs.asdict(choice, recurse=False) if attrs.has(type(choice)) else vars(choice)
        return choose(kind, type(choice))[0], options
    if isinstance(choice, type) and issubclass(choice, interface):
        known = (each for each in available(kind) if each.cls is choice)
        return next(known, Plugin(kind, choice.__name__, choice, choice.__module__)), {}

    matches = [each for each in available(kind) if each.name == choice]
    if len(matches) > 1:
        raise _clash(*matches[:2])
    if not matches:
        hint = suggestion(choice, (each.name for each in available(kind)))
        raise UserError(" ".join([f"There is no {kind} `{choice}`.", hint, *installed().broken]))
    return matches[0], {}


def register(source: str | Path | ModuleType) -> None:
    """Add the plugins of a Python file or a module, in place of any that it offered before."""
    if isinstance(source, ModuleType):
        offers = _offers(source, source.__name__)
    else:
        offers = _offers(_import_file(Path(source)), Path(source).name)
    _added[:] = [each for each in _added if all(each.origin != new.origin for new in offers)]
    for new in offers:
        for old in available(new.kind):
            if old.name == new.name:
                raise _clash(old, new)
    _added.extend(offers)


@contextmanager
def registered(sources: Iterable[str | Path | ModuleType]) -> Iterator[None]:
    """Add plugins for the length of the block, as a study's `plugins` list does."""
    before = list(_added)
    try:
        for index, source in enumerate(sources):
            with located(index):
                register(source)
        yield
    finally:
        _added[:] = before


def _import_file(path: Path) -> ModuleType:
    """Import a file so that its classes travel to workers by value."""
    import cloudpickle

    try:
        code = path.read_bytes()
    except OSError as error:
        raise UserError(f"Cannot read the plugin {path}: {error.strerror}.") from error
    module = ModuleType(f"ddmlab_plugin_{hashlib.sha256(code).hexdigest()[:12]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    try:
        vars(module)["__source__"] = decode_source(code)
        exec(compile(code, path, "exec"), vars(module))
    except Exception as error:
        raise UserError(f"The plugin {path} {_raised(error, module.__name__)}.") from error
    cloudpickle.register_pickle_by_value(module)
    return module


def _offers(module: Any, origin: str) -> list[Plugin]:
    manager = pluggy.PluginManager("ddmlab")
    manager.add_hookspecs(hooks)
    names = [f"ddmlab_{kind}s" for kind in INTERFACES]
    try:
        manager.register(module, origin)
        manager.check_pending()
        offered = [getattr(manager.hook, name)() for name in names]
    except pluggy.PluginValidationError as error:
        strays = sorted(set(vars(manager.hook)) - set(names))
        cause = f"has no hook `{strays[0]}`. {suggestion(strays[0], names)}" if strays else error
        raise UserError(f"In the plugin {origin}: ddmlab {cause}") from error
    except Exception as error:
        raise UserError(f"The plugin {origin} {_raised(error, module.__name__)}.") from error

    plugins = []
    for (kind, interface), results in zip(INTERFACES.items(), offered, strict=True):
        for classes in results:
            if not isinstance(classes, Mapping) or not all(
                isinstance(cls, type) and issubclass(cls, interface) for cls in classes.values()
            ):
                raise UserError(
                    f"In the plugin {origin}, `ddmlab_{kind}s` must return a dict of names to "
                    f"subclasses of ddmlab.{interface.__name__}."
                )
            plugins += [Plugin(kind, name, cls, origin) for name, cls in classes.items()]
    if not plugins:
        raise UserError(
            f"The plugin {origin} offers nothing. Put @ddmlab.hookimpl above a function named "
            f"{', '.join(names[:-1])} or {names[-1]}."
        )
    return plugins


def _clash(one: Plugin, other: Plugin) -> UserError:
    return UserError(
        f"Both {one.origin} and {other.origin} offer a {one.kind} named `{one.name}`. "
        "Rename or uninstall one of them."
    )


def _raised(error: Exception, module: str) -> str:
    frames = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_globals.get("__name__") == module]
    place = f" at line {lines[-1]}" if lines else ""
    return f"raised {type(error).__name__}{place}: {str(error).rstrip('.')}"
