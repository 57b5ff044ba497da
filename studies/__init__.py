"""The studies that ship with ddmlab."""
