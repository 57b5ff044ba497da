"""Studies: read from a file, run, and written to a results folder."""
