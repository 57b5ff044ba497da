"""Sliders for a model's parameters, over its bounds and distributions. See docs/exploring.md."""
