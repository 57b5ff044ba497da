"""ddmlab's speed and accuracy, measured. Run these from the root of a checkout."""

import os

# Idle BLAS threads spin, which would be charged as CPU time to whichever side had woken them.
for _library in ("OMP", "OPENBLAS", "MKL"):
    os.environ.setdefault(f"{_library}_NUM_THREADS", "1")
