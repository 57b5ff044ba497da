import pytest

import ddmlab
from ddmlab import registry
from ddmlab.testing import parametrize_with_checks


@pytest.fixture(autouse=True)
def _forget_what_is_registered():
    with registry.registered([]):
        yield


@pytest.fixture
def first_failure():
    """Gives the name and the message of the first conformance check that a plugin fails."""

    def find(plugin, **keywords):
        for case in parametrize_with_checks([plugin], **keywords).args[1]:
            check = case.values[1]
            try:
                check(plugin)
            except ddmlab.UserError as error:
                return check.name, str(error)
        return None

    return find


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lays out a module and its entry point as pip would."""

    def install(name, source):
        info = tmp_path / "site" / f"{name}-1.dist-info"
        info.mkdir(parents=True)
        (info / "METADATA").write_text(f"Name: {name}\nVersion: 1\n")
        (info / "entry_points.txt").write_text(f"[ddmlab]\nplugin = {name}\n")
        (info.parent / f"{name}.py").write_text(source)
        monkeypatch.syspath_prepend(info.parent)
        registry.installed.cache_clear()

    yield install
    registry.installed.cache_clear()
