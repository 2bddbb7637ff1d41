"""The built-in rules, and the TOML format that holds rules beside their samples."""
