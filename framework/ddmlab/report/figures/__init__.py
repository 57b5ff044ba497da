"""The style and the layout that all figures share."""
