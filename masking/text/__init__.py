"""The plain view: a request's text as a person would read it, with the way back to its source."""
