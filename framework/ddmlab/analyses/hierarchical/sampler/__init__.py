"""A sampler that needs no gradient. See "How it samples" in docs/hierarchical.md."""
