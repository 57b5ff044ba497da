"""The four kinds of plugin, and the registry that finds them."""
