"""Checks for data that would give a wrong answer."""
