"""One package for each analysis. CONTRIBUTING.md shows how to add one."""
