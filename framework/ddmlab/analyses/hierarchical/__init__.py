"""The `hierarchical` analysis: all subjects at once, as members of a population."""
