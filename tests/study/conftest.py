import textwrap
from pathlib import Path

import pytest

SMALL = """\
design:
  factors: {level: [easy, hard]}
  trials: 150
  subjects: 2
models:
  truth:
    parameters:
      a: 1.2
      ter: 0.3
      v: {by: level, value: {easy: 2, hard: 0.7}}
  fixed:
    parameters:
      v: {by: level}
  collapsing:
    extends: fixed
    bound: linear
simulate: {model: truth}
compare:
collapse: false
"""


@pytest.fixture
def write(here):
    def write(name, text):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text), encoding="utf-8")
        return path

    return write


@pytest.fixture(scope="session")
def small():
    """A study that simulates two subjects, and compares two models on them."""
    return SMALL


@pytest.fixture(scope="session")
def tables():
    """Gives the text of each table in a folder."""
    return lambda folder: {
        path.name: path.read_text("utf-8") for path in Path(folder).glob("*.csv")
    }
