"""Model runs, rankings and stopping."""
