"""A solution to log of dependent variables with negative observations."""
