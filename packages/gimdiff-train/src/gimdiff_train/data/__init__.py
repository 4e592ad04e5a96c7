"""From a directory of meshes to a dataset on disk."""
