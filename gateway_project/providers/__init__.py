"""The call to a model: its request body, replies, streams and errors."""
