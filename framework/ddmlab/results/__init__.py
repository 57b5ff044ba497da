"""What a run gives: declared tables, in memory or in a folder."""
