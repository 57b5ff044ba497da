"""The line that long work shows, and the places where it must not appear."""

import io
import sys
import time
from types import SimpleNamespace

import pytest

import ddmlab
from ddmlab.jobs import Job, Runner, progress


@pytest.fixture
def shown(monkeypatch):
    """Runs some work, and gives what it wrote to a terminal or to a file."""

    def shown(work, terminal=True, patience=0):
        stderr = io.StringIO()
        stderr.isatty = lambda: terminal
        monkeypatch.setattr(sys, "stderr", stderr)
        monkeypatch.setattr(progress, "PATIENCE", patience)
        work()
        return stderr.getvalue()

    return shown


def naps(*seconds, title="Testing"):
    with Runner(1, progress=True) as runner:
        list(runner.map([Job(time.sleep, each) for each in seconds], len(seconds), title))


def test_long_work_shows_what_is_left_and_then_clears_its_line(shown):
    *lines, last = filter(None, shown(lambda: naps(0, 0.4)).split("\r"))
    assert any(line.startswith("Testing [##########..........] 1/2, 0:00 left") for line in lines)
    assert last.isspace()


def test_short_work_and_logs_show_nothing(shown):
    assert not shown(lambda: naps(0, 0.1), patience=60)
    assert not shown(lambda: naps(0, 0.1), terminal=False)


def test_a_title_cannot_command_the_terminal(shown):
    assert "\x1b" not in shown(lambda: naps(0.1, title="subject \x1b[2J"))


def test_one_long_fit_from_python_shows_that_it_is_alive(shown):
    class Slow(ddmlab.Bound):
        def fraction(self, t):
            time.sleep(0.02)
            return 1 / (1 + t)

    data = ddmlab.simulate(ddmlab.Model(parameters={"a": 1.5, "v": 1, "ter": 0.3}), trials=400)
    model = ddmlab.Model(bound=Slow)
    assert "Fitting: 0:00 so far" in shown(lambda: ddmlab.fit(model, data))


def test_a_notebook_shows_one_line_that_ends_empty(shown, monkeypatch):
    calls = []
    handle = SimpleNamespace(
        display=lambda data, raw: calls.append(("display", data["text/plain"])),
        update=lambda data, raw: calls.append(("update", data["text/plain"])),
    )
    kernel = SimpleNamespace(get_ipython=lambda: SimpleNamespace(kernel=object()))
    monkeypatch.setitem(sys.modules, "IPython", kernel)
    monkeypatch.setitem(
        sys.modules, "IPython.display", SimpleNamespace(DisplayHandle=lambda: handle)
    )
    assert not shown(lambda: naps(0.2), terminal=False)
    assert calls[0] == ("display", "Testing: 0:00 so far")
    assert calls[-1] == ("update", "")
