"""The load test that operators run."""
