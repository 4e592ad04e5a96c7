"""The edge lengths, in texels, that an image or an atlas may have."""

MIN_RESOLUTION, MAX_RESOLUTION = 8, 8192
