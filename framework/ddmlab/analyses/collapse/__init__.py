"""Do the bounds collapse? See docs/collapse.md for the rule."""
