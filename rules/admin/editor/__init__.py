"""The page on which a rule owner writes a draft."""
