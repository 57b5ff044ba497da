"""How a table is written to its file, and read back."""

import numpy as np
import pandas as pd

from ddmlab.results.csv import read_table
from ddmlab.results.folder import ResultsFolder


def test_a_spreadsheet_sees_text_as_text_and_numbers_as_numbers(tmp_path):
    levels = ["=1+1", "+a", "-b", "@c", "\td", "-1+1", "-0.5", -2, -1e-7, 1, True, None]
    with ResultsFolder(tmp_path) as folder:
        folder.write_table("t.csv", [pd.DataFrame({"=level": levels})])
    assert (tmp_path / "t.csv").read_bytes() == (
        b"'=level\n'=1+1\n'+a\n'-b\n'@c\n\"'\td\"\n'-1+1\n-0.5\n-2\n-1e-07\n1\nTrue\n\n"
    )


def test_a_table_is_read_back_as_it_was_written(tmp_path):
    frame = pd.DataFrame(
        {
            "subject": ["1", "2", "3", "4"],
            "level": ["010", "NA", "None", ""],
            "@cue": ["=é", "'=b", 'c,"d"\r\n', "'e"],
            "code": ["010", "10", "1", "2"],
            "estimate": [-0.25, np.nan, -np.inf, 1e-300],
            "n_trials": [1, 2, 3, -4],
            "converged": [True, False, True, True],
        }
    )
    with ResultsFolder(tmp_path) as folder:
        folder.write_table("t.csv", [frame])
    pd.testing.assert_frame_equal(
        read_table(tmp_path / "t.csv", ["subject", "level"]), frame, check_exact=True
    )
