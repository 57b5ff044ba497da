"""A time for every feature, to find those that are out of line with the work they need."""
