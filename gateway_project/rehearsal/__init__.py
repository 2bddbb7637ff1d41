"""A private gateway and a stand-in model, for the demo, the load test and the go-live check."""
