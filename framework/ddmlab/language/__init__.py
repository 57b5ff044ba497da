"""What users write: YAML, settings, expressions, labels and the names of parameters."""
