"""Making a review, its criteria and its members."""
