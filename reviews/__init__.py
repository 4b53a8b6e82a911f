"""Accounts, reviews, members, records, imports and background jobs."""
