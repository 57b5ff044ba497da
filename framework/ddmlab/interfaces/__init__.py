"""The four kinds of plugin, and the hooks through which they are offered."""
