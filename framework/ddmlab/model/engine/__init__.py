"""From the values of parameters to distributions of response times."""
