"""Sizes beyond which a source is rejected, before memory is spent on it."""

from gim_core.errors import GimError
from gim_core.memory import check_memory

# Two triangles for each texel: the most that `decode` writes at resolution 4096.
_MAX_TRIANGLES = 2 * 4096 * 4096
LIMITS = {
    "bytes in one file or buffer": 2**32,
    "triangles": _MAX_TRIANGLES,
    "vertices": 3 * _MAX_TRIANGLES,
    "indices": 3 * _MAX_TRIANGLES,
    "texels in one texture": 8192 * 8192,
    "texels in all textures": 32 * 4096 * 4096,
}
# The least memory that reading takes for each item, beyond what is allocated at the check.
_BYTES_PER_ITEM = {
    "bytes in one file or buffer": 1,
    "triangles": 60,
    "vertices": 40,
    "indices": 8,
    "texels in one texture": 4,
}


def check_limit(quantity: str, count: int) -> None:
    """Check `count` against `LIMITS[quantity]`, and against the available memory."""
    if count > LIMITS[quantity]:
        raise GimError(
            f"expected at most {LIMITS[quantity]:,} {quantity}, got {count:,}; make it smaller"
        )
    required_bytes = count * _BYTES_PER_ITEM.get(quantity, 0)
    check_memory(required_bytes, f"reading {count:,} {quantity}", "make it smaller")
