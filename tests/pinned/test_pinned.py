"""Results that must not move unless a change means them to.

Each study here has a folder of its tables. After a change that is meant to move them, write them
anew with `python tests/pinned/test_pinned.py`, and say why in the commit.
"""

import shutil
import tempfile
from pathlib import Path

import pandas as pd
import pytest

import ddmlab
from ddmlab.jobs import seeded

STUDIES = sorted(Path(__file__).parent.glob("*.yaml"))


@pytest.mark.parametrize("study", STUDIES, ids=lambda study: study.stem)
def test_a_study_gives_its_pinned_tables(study, tmp_path):
    ddmlab.run(study, tmp_path, jobs=1, report=False)
    pinned = sorted(study.with_suffix("").glob("*.csv"))
    assert pinned
    for path in pinned:
        expected, found = pd.read_csv(path), pd.read_csv(tmp_path / path.name)
        # Another processor rounds differently, and a search stops a little elsewhere.
        pd.testing.assert_frame_equal(
            found[expected.columns], expected, rtol=1e-3, atol=1e-3, obj=path.name
        )


@pytest.mark.parametrize(
    ("key", "first_draw"),
    [
        ((0, "subject", 0), 342636923),
        ((3, "compare", "2", "fixed", "simulate_and_refit", "parametric", 4), 168316077),
        ((0, "sweep", ([("a", 1.0)], 0), "truth", 1), 529367288),
    ],
)
def test_a_seed_gives_the_same_stream(key, first_draw):
    assert seeded(*key).integers(10**9) == first_draw


if __name__ == "__main__":
    for each in STUDIES:
        with tempfile.TemporaryDirectory() as folder:
            ddmlab.run(each, folder, jobs=1, report=False)
            shutil.rmtree(each.with_suffix(""), ignore_errors=True)
            each.with_suffix("").mkdir()
            for table in Path(folder).glob("*.csv"):
                shutil.copy(table, each.with_suffix(""))
