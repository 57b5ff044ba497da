"""Maps the source folders to packages, and compiles the kernels."""

import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup

KERNELS = {
    "ddmlab.model.engine._cells": "solvers/cells.pyx",
    "ddmlab.model.engine._response_times": "response_times/response_times.pyx",
    "ddmlab.fitting.search._descent": "search/descent.pyx",
    "ddmlab.fitting._residuals": "search/residuals.pyx",
    "ddmlab_plugins.solvers._mesh": "solvers/mesh.pyx",
    "ddmlab_plugins.solvers._series": "solvers/series.pyx",
    "ddmlab_plugins.solvers._volterra": "solvers/volterra.pyx",
}
KERNEL_FILES = sorted(Path("cython").glob("*/*.p[xy][dix]"))

# These change no result. They let loops with sqrt, comparisons or many arrays use vectors.
VECTORISE = "-fno-math-errno -fno-trapping-math --param=vect-max-version-for-alias-checks=99"
CHECKED = bool(os.environ.get("DDMLAB_BOUNDS_CHECKS"))
if sys.platform == "win32":
    FLAGS = []
elif CHECKED:  # quick to compile
    FLAGS = ["-O1", "-g0", "-DDDMLAB_NO_CLONES"]
else:
    FLAGS = ["-O3", "-g0", *VECTORISE.split()]

extensions = [
    Extension(
        module,
        [f"cython/{source}"],
        depends=[path.as_posix() for path in KERNEL_FILES],  # this puts them in the sdist
        define_macros=[("DDMLAB_CHECKED", str(int(CHECKED)))],
        extra_compile_args=FLAGS,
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
    package_data={
        "": ["*.pyi", "py.typed", "templates/*"],
        "ddmlab_studies": ["*.yaml", "*/*.yaml", "*/*.csv", "*/*.py"],
    },
    ext_modules=cythonize(
        extensions,
        build_dir="build/checked" if CHECKED else "build/normal",  # their C differs
        include_path=sorted({path.parent.as_posix() for path in KERNEL_FILES}),
        compiler_directives={
            "language_level": 3,
            "boundscheck": CHECKED,
            "initializedcheck": CHECKED,
            "wraparound": False,
            "cdivision": True,
        },
    ),
    # Timestamps cannot tell that a module in build/ was compiled with other settings.
    options={"build_ext": {"parallel": os.cpu_count(), "force": True}},
)
