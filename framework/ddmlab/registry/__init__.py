"""Finding plugins, loading them, and checking them before their first use."""

from ddmlab.registry.lookup import available, choose, installed, register, registered

__all__ = ["available", "choose", "installed", "register", "registered"]
