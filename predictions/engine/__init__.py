"""Features, the forest, the ranker, stopping rules and their evaluation. Imports no Django."""
