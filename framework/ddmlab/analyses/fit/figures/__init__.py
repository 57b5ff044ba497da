"""The figures of fits to data and of exact predictions."""
