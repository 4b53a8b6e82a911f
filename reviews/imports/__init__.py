"""Bringing records into a review."""
