"""The screening rules as plain functions. Imports no Django."""
