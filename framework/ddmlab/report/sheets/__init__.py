"""The report's figures: which plots a study gets, how they are laid out, and their captions."""
