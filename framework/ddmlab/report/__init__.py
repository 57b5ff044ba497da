"""Results as people read them: a sentence, a summary, figures and a page."""
