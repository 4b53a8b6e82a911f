"""The model page and the explanation of a suggestion."""
