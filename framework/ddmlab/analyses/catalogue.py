"""Every analysis, in the order in which they are planned and run."""

from ddmlab.analyses.collapse.analysis import COLLAPSE
from ddmlab.analyses.compare.analysis import COMPARE
from ddmlab.analyses.fit.analysis import FIT
from ddmlab.analyses.hierarchical.analysis import HIERARCHICAL
from ddmlab.analyses.predict.analysis import PREDICT
from ddmlab.analyses.simulate.analysis import SIMULATE
from ddmlab.analyses.sweep.analysis import SWEEP

ANALYSES = [SIMULATE, PREDICT, FIT, COMPARE, HIERARCHICAL, COLLAPSE, SWEEP]
