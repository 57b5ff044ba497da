"""Libraries that are slow to load are imported only by the work that needs them."""

import subprocess
import sys

import pytest


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", *arguments]
    listing = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    packages = {line.split()[-1].partition(".")[0] for line in listing.splitlines()}
    assert "ddmlab" in packages
    return packages


@pytest.mark.parametrize(
    ("command", "unneeded"),
    [("--help", {"numpy", "rich"}), ("check quickstart", {"matplotlib", "scipy", "dask", "loky"})],
)
def test_quick_commands_import_nothing_heavy(command, unneeded):
    assert not unneeded & imported_by("-m", "ddmlab", *command.split())


def test_workers_can_bin_without_pandas():
    assert "pandas" not in imported_by("-c", "import ddmlab.data.bins")


def test_a_model_of_built_ins_is_made_without_scipy():
    assert "scipy" not in imported_by("-c", "import ddmlab; ddmlab.Model(bound='weibull')")
