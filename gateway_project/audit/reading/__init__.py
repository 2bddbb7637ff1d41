"""Filters, searches and exports of single requests."""
