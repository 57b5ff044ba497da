"""Limits on input, each well above real use. Past them, input is refused before any work."""

STUDY_BYTES = 1_000_000
STUDY_DEPTH = 20
STUDY_VALUES = 200_000  # with every YAML alias expanded
MODELS = 200
SCENARIOS = 100
EXPRESSION_LENGTH = 2_000
EXPRESSION_DEPTH = 50
DESIGN_CONDITIONS = 100_000
LEVELS = 500  # of one parameter
GRID_POINTS = 100_000
REPLICATES = 100_000
SWEEP_FITS = 10_000_000
SIMULATED_TRIALS = 50_000_000  # in one data set
UNPACKED_BYTES = 1_000_000_000  # of one compressed file or archive
DISTRIBUTION_ROWS = 20_000_000
SHAPES = 24  # of one variability, across the conditions; each is tabulated anew at every step
SLIDERS, PANELS = 40, 12  # of the explorer
EFFECTIVE_DRAWS = 20_000
CHAINS = 64
ITERATIONS = 1_000_000  # of one chain
