"""The plots of `ddmlab.plot`, by topic."""
