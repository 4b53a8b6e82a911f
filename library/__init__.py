"""The installation's article library, and searches that feed reviews."""
