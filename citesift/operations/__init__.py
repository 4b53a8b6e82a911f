"""Running Citesift for others: health, metrics, limits, jobs, and each person’s own data."""
