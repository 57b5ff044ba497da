"""A working start for a new plugin: its code, its test and a study that uses it."""

import re
from importlib.resources import files
from pathlib import Path
from string import Template

from ddmlab import registry
from ddmlab.errors import UserError
from ddmlab.study.finder import write_new


def new_plugin(kind: str, name: str, folder: Path, package: bool) -> list[Path]:
    """Write a bound or a distribution into `folder` or, as a package, into a new folder in it."""
    _check_name(kind, name)
    stem = name.replace("-", "_").removesuffix(f"_{kind}") + f"_{kind}"
    module = f"ddmlab_{stem}" if package else stem
    words = {
        "kind": kind,
        "name": name,
        "module": module,
        "package": module.replace("_", "-"),
        "cls": stem.title().replace("_", ""),
        "plugins": "" if package else f"plugins: [{module}.py]\n",
    }
    templates = {
        f"{module}.py": f"{kind}.py",
        f"test_{stem}.py": "plugin_test.py",
        f"{stem}.yaml": f"{kind}.yaml",
    }
    if package:
        folder /= words["package"]
        templates["pyproject.toml"] = "pyproject.toml"
    texts = {folder / file: _filled(template, words) for file, template in templates.items()}
    for path in texts:
        if path.exists() or path.is_symlink():
            raise UserError(f"{path} is there already. Choose another name, or move that file.")
    for path, text in texts.items():
        write_new(path, text.encode())
    return list(texts)


def _check_name(kind: str, name: str) -> None:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*([_-][A-Za-z0-9]+)*", name):
        raise UserError(
            f"`{name}` cannot name a {kind}. Use letters, digits and _, as in `my_{kind}`."
        )
    for plugin in registry.available(kind):
        if plugin.name == name:
            raise UserError(f"{plugin} has that name already. Choose another.")


def _filled(template: str, words: dict[str, str]) -> str:
    text = (files("ddmlab.study") / "templates" / f"{template}.txt").read_text(encoding="utf-8")
    return Template(text).substitute(words)
