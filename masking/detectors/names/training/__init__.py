"""Builds the model file. Nothing here is imported at run time."""
