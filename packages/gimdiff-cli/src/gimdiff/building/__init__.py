"""Build a set of props from a manifest. Nothing here loads torch until a prompt must be sampled."""
