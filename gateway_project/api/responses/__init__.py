"""The stateless text subset of OpenAI's Responses format, to and from a Conversation."""
