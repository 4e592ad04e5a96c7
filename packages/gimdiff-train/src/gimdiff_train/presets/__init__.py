"""The presets' schema, and the shipped TOML files."""
