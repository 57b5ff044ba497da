"""What the timings are made on."""

import platform
from pathlib import Path

import psutil

from ddmlab.fitting._residuals import widest_clone

_FLAGS = {"AVX-512": "avx512f", "AVX2": "avx2"}


def hardware() -> str:
    return (
        f"{_of_processor('model name') or platform.processor() or platform.machine()}, "
        f"{psutil.cpu_count()} logical cores ({psutil.cpu_count(logical=False)} physical), "
        f"{platform.system()}, Python {platform.python_version()}, kernels on {instruction_set()}"
    )


def instruction_set() -> str:
    """The widest that the kernels were compiled for and the processor has."""
    compiled = {"AVX-512": ["AVX-512", "AVX2"], "AVX2": ["AVX2"], "": []}[widest_clone()]
    flags = _of_processor("flags").split()
    if compiled and not flags:
        return f"at most {compiled[0]}"
    plainest = "SSE2" if platform.machine().lower() in ("x86_64", "amd64") else platform.machine()
    return next((name for name in compiled if _FLAGS[name] in flags), plainest)


def _of_processor(key: str) -> str:
    """Only Linux tells."""
    listing = Path("/proc/cpuinfo")
    lines = listing.read_text().splitlines() if listing.exists() else []
    return next((line for line in lines if line.startswith(key)), "").partition(": ")[2]
