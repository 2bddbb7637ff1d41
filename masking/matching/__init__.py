"""Runs rules over the plain view, and settles what they found."""
