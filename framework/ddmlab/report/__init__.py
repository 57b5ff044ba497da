"""Results as people read them: a finding, a summary and a page, made of chapters."""
