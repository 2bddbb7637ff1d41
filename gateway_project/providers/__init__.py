"""The call to a model: each provider's request body, replies, streams and errors, and fail-over."""
