"""Digests of the code on disk that a result depends on."""

import functools
import hashlib
import importlib.util
import sys
from pathlib import Path

OWN_PACKAGES = ("ddmlab", "ddmlab_plugins")
_LIBRARIES = ("attr", "attrs", "numpy", "pandas", "pluggy", "scipy")
_CODE_SUFFIXES = (".py", ".so", ".pyd")


@functools.cache
def version(distribution: str) -> str:
    from importlib import metadata

    return metadata.version(distribution)


@functools.cache
def installation_digest() -> bytes:
    """Stands for ddmlab's own code and the numerical libraries beneath it."""
    versions = f"{sys.version_info[:2]} {version('numpy')} {version('scipy')}"
    return versions.encode() + b"".join(map(package_digest, OWN_PACKAGES))


def comes_with_installation(module: str) -> bool:
    """Whether a name is enough to identify code from `module`, given `installation_digest`."""
    package = module.partition(".")[0]
    if hasattr(sys.modules.get(module), "__source__"):  # a plugin file may be called anything
        return False
    return package in OWN_PACKAGES or package in _LIBRARIES or package in sys.stdlib_module_names


def source_digest(module: str) -> bytes:
    """Stands for a local plugin's text, or for the whole package that `module` belongs to."""
    if (source := getattr(sys.modules.get(module), "__source__", None)) is not None:
        return hashlib.sha256(source.encode()).digest()
    package = module.partition(".")[0]
    if package == "__main__" or not getattr(sys.modules.get(package), "__spec__", None):
        return b""  # a notebook or script, whose code is known only as it stands in memory
    return package_digest(package)


def package_digest(package: str) -> bytes:
    spec = importlib.util.find_spec(package)
    if spec is None:
        return b""
    folders = map(Path, spec.submodule_search_locations or ())
    files = [file for folder in folders for file in sorted(folder.rglob("*"))]
    digest = hashlib.sha256()
    for file in files or [Path(spec.origin or "")]:
        if file.suffix in _CODE_SUFFIXES and file.is_file():
            digest.update(file.name.encode() + hashlib.sha256(file.read_bytes()).digest())
    return digest.digest()
