"""The library's store, index and retrieval methods. Imports no Django."""
