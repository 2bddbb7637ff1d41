"""Text that we generate from templates, where every name is known because we put it there."""
