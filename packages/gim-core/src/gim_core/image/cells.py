"""The grid that training images are packed on."""

# One latent represents a square with this edge length in texels.
CELL_TEXELS = 8
