"""When to stop, the second look, and the choice of order."""
