"""A model as its user wrote it."""
