"""Maps the source folders to packages, and compiles the kernels."""

import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup

KERNELS = {
    "ddmlab.model.engine._cells": "cells.pyx",
    "ddmlab.model.engine._response_times": "response_times.pyx",
    "ddmlab.fitting.search._descent": "descent.pyx",
    "ddmlab.fitting._residuals": "residuals.pyx",
    "ddmlab_plugins.solvers._mesh": "mesh.pyx",
    "ddmlab_plugins.solvers._series": "series.pyx",
    "ddmlab_plugins.solvers._volterra": "volterra.pyx",
}

# These change no result. They let loops with sqrt, comparisons or many arrays use vectors.
VECTORISE = "-fno-math-errno -fno-trapping-math --param=vect-max-version-for-alias-checks=99"
FLAGS = [] if sys.platform == "win32" else ["-O3", "-g0", *VECTORISE.split()]
CHECKED = bool(os.environ.get("DDMLAB_BOUNDS_CHECKS"))

extensions = [
    Extension(
        module,
        [f"cython/{source}"],
        depends=sorted(path.as_posix() for path in Path("cython").iterdir()),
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
        build_dir="build",
        include_path=["cython"],
        compiler_directives={
            "language_level": 3,
            "boundscheck": CHECKED,
            "initializedcheck": CHECKED,
            "wraparound": False,
            "cdivision": True,
        },
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
