"""Governance: rules, releases and the inventory."""
