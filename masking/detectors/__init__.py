"""Code that recognises what a pattern alone can't: names, addresses, credentials and phones."""
