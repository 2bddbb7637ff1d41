"""Text that other people wrote, read from clones of public repositories."""
