"""The same simulated trials, laid out as experiment programs and labs save them.

Each layout takes the trials and a folder, writes its files, and gives the source to read. It may
also give the trials that a right study uses, if those are not simply all of them, or None
if no study is right without a question.
"""

from layouts import lab_programs, labs, online_programs, tasks, variations  # noqa: F401 (they fill LAYOUTS)
from layouts.common import LAYOUTS, simulated

__all__ = ["LAYOUTS", "simulated"]
