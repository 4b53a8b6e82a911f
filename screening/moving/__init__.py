"""Moving in another tool's decisions, undoing imports, and records typed in by hand."""
