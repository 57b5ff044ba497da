from pathlib import Path

import pytest
from click.testing import CliRunner
from matplotlib.figure import Figure

from ddmlab.cli import main


@pytest.fixture(scope="session")
def shared():
    """The folder of other people's data and results, which is not part of the project."""
    folder = Path(__file__).parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("needs the published data sets in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def cases():
    """The folder of simulated files, each with one fault that real ones have."""
    return Path(__file__).parent / "cases"


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty folder, which is the working one."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def cli(here):
    """Runs a command, which must exit with `status`, and gives what it printed."""

    def cli(*arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert status is None or result.exit_code == status, result.output
        return result.output

    return cli


@pytest.fixture
def ax():
    return Figure().subplots()
