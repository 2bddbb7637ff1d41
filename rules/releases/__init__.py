"""Releases as they are stored and served, with the counts and shadow runs of live traffic."""
