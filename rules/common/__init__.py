"""What every app shares: admin base classes, the change log, the second person, roles, tables and charts."""
