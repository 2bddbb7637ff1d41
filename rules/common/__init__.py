"""What every app shares: admin base classes, the change log, roles, tables and charts."""
