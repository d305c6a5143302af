"""Makes the lists of the manual from the code."""
