"""The engine: finds values, swaps them for placeholders and restores them. It does no I/O."""
