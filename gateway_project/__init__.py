"""The service: settings, the HTTP API, identity and audit."""
