"""The `variants` that remove every built-in one but `plain`, which makes a test quick."""

ONLY_PLAIN = dict.fromkeys(["skewed_ter", "mixed_drifts", "skewed_and_mixed"])
