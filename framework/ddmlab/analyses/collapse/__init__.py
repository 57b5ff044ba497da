"""Do the bounds collapse? See docs/collapse.md for the rule, and how often it is wrong."""
