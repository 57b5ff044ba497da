"""Finding the best values of the free parameters."""
