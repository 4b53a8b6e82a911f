"""What every page and endpoint shares: access checks, refusals and forms."""
