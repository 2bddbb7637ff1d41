"""The model check: how well a real model drafts with placeholders."""
