"""A user's plugin file, for the tests that need any one."""

BOUND = """\
import attrs, ddmlab

@attrs.frozen
class Mine(ddmlab.Bound):
    rate: float = ddmlab.parameter(0, 5, flat=0)

    def fraction(self, t):
        return 1 - self.rate * t

@ddmlab.hookimpl
def ddmlab_bounds():
    return {"mine": Mine}
"""
