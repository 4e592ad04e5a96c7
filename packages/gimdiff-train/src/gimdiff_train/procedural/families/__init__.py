"""One module for each family of props. `registry.load_categories` imports them all."""
