"""Maps the source folders to packages, and compiles the kernels. See docs/installing.md."""

import os
import platform
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup
from setuptools.command.build_ext import build_ext

KERNELS = {
    "ddmlab.model.engine._cells": "solvers/cells.pyx",
    "ddmlab.model.engine._common_mesh": "response_times/common_mesh.pyx",
    "ddmlab.model.engine._grid": "response_times/grid.pyx",
    "ddmlab.model.engine._response_times": "response_times/response_times.pyx",
    "ddmlab.fitting.search._box": "search/box.pyx",
    "ddmlab.fitting.search._descent": "search/descent.pyx",
    "ddmlab.fitting._residuals": "search/residuals.pyx",
    "ddmlab.analyses.hierarchical.sampler._laplace": "sampler/laplace.pyx",
    "ddmlab_plugins.solvers._mesh": "solvers/mesh.pyx",
    "ddmlab_plugins.solvers._series": "solvers/series.pyx",
    "ddmlab_plugins.solvers._volterra": "solvers/volterra.pyx",
}
KERNEL_FOLDERS = sorted({path.parent.as_posix() for path in Path("cython").glob("*/*")})

CHECKED = bool(os.environ.get("DDMLAB_BOUNDS_CHECKS"))
# One such wheel serves every Python from 3.11 on. Its calls are slower, so it is not the default.
ABI3 = bool(os.environ.get("DDMLAB_ABI3"))
# The widest instruction set that is compiled. A narrower one times what older processors get.
WIDEST = os.environ.get("DDMLAB_WIDEST", "sse2" if CHECKED else "avx512")
VECTOR_BITS = {"sse2": 128, "avx2": 256, "avx512": 512}
if WIDEST not in VECTOR_BITS:
    sys.exit(f"DDMLAB_WIDEST is {WIDEST!r}, and must be one of {', '.join(VECTOR_BITS)}.")

ZIG = "ziglang>=0.17,<0.18"  # cpu_features.c depends on the workings of its Clang
# These let loops with sqrt, comparisons or many arrays use vectors.
VECTORISE = ["-fno-math-errno", "-fno-trapping-math"]
GCC_VECTORISE = ["--param=vect-max-version-for-alias-checks=99"]
ZIG_VECTORISE = ["-ffp-contract=fast", "-mprefer-vector-width=512"]


def uses_zig() -> bool:
    """Zig is a C compiler that pip can fetch. It alone makes clones on Windows and macOS."""
    if sys.platform == "win32":
        return True
    usual = "" if sys.platform == "darwin" else sysconfig.get_config_var("CC")
    command = os.environ.get("CC", usual).split()
    return not (command and shutil.which(command[0]))


class BuildWithZig(build_ext):
    def build_extension(self, extension: Extension) -> None:
        module = Path(self.get_ext_fullpath(extension.name))
        built = Path(self.build_temp, module.name)  # with by-products that no wheel should hold
        for path in (module, built):
            path.parent.mkdir(parents=True, exist_ok=True)
        command = [
            *(sys.executable, "-m", "ziglang", "cc", "-shared", "-s", "-o", built),
            *("-DDDMLAB_ZIG", "-DNDEBUG", "-fwrapv", "-fvisibility=hidden"),
            *(f"-D{name}={value}" for name, value in extension.define_macros),
            *(f"-I{folder}" for folder in self.include_dirs),
            *extension.extra_compile_args,
            *extension.sources,
            "cython/common/cpu_features.c",
            *self.target_options(),
        ]
        subprocess.run(command, check=True)
        shutil.copy(built, module)

    def target_options(self) -> list[str]:
        """A named target is the oldest processor of its kind, and needs no system's headers."""
        system, *_, machine = self.plat_name.split("-")
        if machine.startswith("universal"):
            machine = platform.machine()
        machine = {"amd64": "x86_64", "arm64": "aarch64"}.get(machine, machine)
        if system == "win":
            name = "python3.lib" if ABI3 else f"python3{sys.version_info.minor}.lib"
            library = Path(sys.base_prefix, "libs", name)
            return ["-target", f"{machine}-windows-gnu", "-DMS_WIN64=", str(library)]
        if system == "macosx":
            return ["-target", f"{machine}-macos.11.0", "-undefined", "dynamic_lookup"]
        # Debian keeps part of Python's headers in /usr/include.
        return ["-target", f"{machine}-linux-gnu.2.17", "-idirafter", "/usr/include"]


if CHECKED:  # quick to compile
    FLAGS = ["-O1", "-g0"]
else:
    FLAGS = ["-O3", "-g0", *VECTORISE, *(ZIG_VECTORISE if uses_zig() else GCC_VECTORISE)]

MACROS = {"DDMLAB_CHECKED": str(int(CHECKED)), "DDMLAB_VECTOR_BITS": str(VECTOR_BITS[WIDEST])}
if ABI3:
    MACROS["Py_LIMITED_API"] = "0x030B0000"

extensions = [
    Extension(
        module,
        [f"cython/{source}"],
        define_macros=list(MACROS.items()),
        extra_compile_args=FLAGS,
        py_limited_api=ABI3,
    )
    for module, source in KERNELS.items()
]

setup(
    packages=[*find_packages("framework"), *find_packages("plugins"), "ddmlab_studies"],
    package_dir={
        "ddmlab": "framework/ddmlab",
        "ddmlab_plugins": "plugins/ddmlab_plugins",
        "ddmlab_studies": "studies",
    },
    include_package_data=False,
    package_data={
        "": ["*.pyi", "py.typed", "templates/*"],
        "ddmlab_studies": ["*.yaml", "*/*.yaml", "*/*.csv", "*/*.py"],
    },
    ext_modules=cythonize(
        extensions,
        build_dir="build/checked" if CHECKED else "build/normal",  # their C differs
        include_path=KERNEL_FOLDERS,
        compiler_directives={
            "language_level": 3,
            "boundscheck": CHECKED,
            "initializedcheck": CHECKED,
            "wraparound": False,
            "cdivision": True,
        },
    ),
    setup_requires=[ZIG] if uses_zig() else [],  # pip fetches it before it builds
    cmdclass={"build_ext": BuildWithZig} if uses_zig() else {},
    options={
        # Timestamps cannot tell that a module in build/ was compiled with other settings.
        "build_ext": {"parallel": os.cpu_count(), "force": True},
        "bdist_wheel": {"py_limited_api": "cp311"} if ABI3 else {},
    },
)
