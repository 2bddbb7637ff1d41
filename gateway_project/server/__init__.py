"""One worker process: the ASGI application, its HTTP protocol, its limits and its background jobs."""
