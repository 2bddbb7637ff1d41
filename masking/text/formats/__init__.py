"""Readers that take one format off a text: escapes, mail, HTML, quoted and wrapped lines, base64."""
