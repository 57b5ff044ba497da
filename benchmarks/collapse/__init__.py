"""How often the `collapse` analysis is wrong, for the tables of docs/validation.md."""
