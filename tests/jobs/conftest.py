import sys
from types import ModuleType

import cloudpickle
import pytest


@pytest.fixture
def load_plugin(monkeypatch):
    """Loads source text as a local plugin file is loaded: workers cannot import it."""

    def load(source):
        module = ModuleType("local_plugin")
        module.__source__ = source
        monkeypatch.setitem(sys.modules, module.__name__, module)
        exec(source, vars(module))
        cloudpickle.register_pickle_by_value(module)
        return module

    return load
