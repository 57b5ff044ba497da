"""Repeated work as small jobs: run here or on workers, and stored as each one ends."""

from ddmlab.jobs.fingerprints import fingerprint, seeded
from ddmlab.jobs.job import Failure, Job
from ddmlab.jobs.runner import Runner
from ddmlab.jobs.store import Store

__all__ = ["Failure", "Job", "Runner", "Store", "fingerprint", "seeded"]
