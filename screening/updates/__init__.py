"""Update rounds, and copying records between reviews."""
