"""Finds, writes and reads the rows of the audit quickly, on SQLite and on PostgreSQL."""
