"""What a sample is like by default. `--help` reads this, so it imports next to nothing."""

from pathlib import Path

STARTER = Path(__file__).with_name("starter")
# The size is for models that do not generate one.
SAMPLE_FACES, SAMPLE_METRES = 2000, 1.0
BUILD_BATCH_SIZE = 8
# Of an edit that keeps nothing.
VARIATION_STRENGTH = 0.5
