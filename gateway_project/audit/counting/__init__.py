"""Hourly and daily counts of the requests, which the dashboard and the reveal register read."""
