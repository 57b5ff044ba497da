from pathlib import Path

import pytest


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
