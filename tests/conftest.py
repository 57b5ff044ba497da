from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared():
    """The folder of other people's data and results, which is not part of the project."""
    folder = Path(__file__).parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("needs the published data sets in ../shared/data")
    return folder
