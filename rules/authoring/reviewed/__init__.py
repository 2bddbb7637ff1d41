"""Rollbacks and changes to the public details: one person asks, and a second person decides."""
