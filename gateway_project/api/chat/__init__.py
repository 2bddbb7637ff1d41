"""OpenAI's chat completions format, to and from a Conversation."""
