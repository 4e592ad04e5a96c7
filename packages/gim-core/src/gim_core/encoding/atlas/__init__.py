"""Pack charts into the image, and sample them."""
