"""Models, and what they predict and simulate."""
