"""Find meshes and their captions."""
