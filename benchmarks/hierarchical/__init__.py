"""How often hierarchical fits are wrong. See docs/validation.md."""
