"""The API: one request, from its body to its audited reply."""
