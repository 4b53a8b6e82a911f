"""Backups, upgrades, and the archive of one review."""
