"""Every built-in bound, distribution, solver and selector."""
