"""Finds the values that a key or a column heading names."""
