"""Accounts, sign-up and API tokens."""
