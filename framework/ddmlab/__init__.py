"""Exact, fast diffusion models of two-choice decisions."""
