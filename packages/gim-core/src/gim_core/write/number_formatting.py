"""Tables of numbers as text. Python's own formatting takes seconds over a million triangles."""

import numpy as np

from gim_core.arrays.jit import compile_kernel
from gim_core.errors import GimError

ZERO, MINUS, POINT = b"0-."


def format_rows(
    table: np.ndarray, prefix: str, between: str, decimals: int
) -> tuple[memoryview, np.ndarray]:
    """Write each row of an (N, K) table after `prefix`, with the K - 1 characters `between`.

    Returns the text, and where each line begins and the last one ends, (N + 1,).
    """
    scaled = np.rint(table.astype(np.float64) * 10.0**decimals) if decimals else table
    largest = float(np.abs(scaled).max(initial=0))
    if largest >= 2**62:
        raise GimError(f"cannot write {largest / 10**decimals:.3g} with {decimals} decimals")
    width = max(len(str(int(largest))), decimals + 1) + 3
    text = np.empty(len(table) * (len(prefix) + table.shape[1] * width), np.uint8)
    start = np.zeros(len(table) + 1, np.int64)
    before, after = (np.frombuffer(part.encode(), np.uint8) for part in (prefix, f"{between}\n"))
    _write_digits(np.ascontiguousarray(scaled, np.int64), before, after, decimals, text, start)
    return text.data, start


@compile_kernel
def _write_digits(
    table: np.ndarray,
    prefix: np.ndarray,
    after: np.ndarray,
    decimals: int,
    text: np.ndarray,
    start: np.ndarray,
) -> None:
    end = 0
    for row in range(len(table)):
        for character in prefix:
            text[end] = character
            end += 1
        for column in range(table.shape[1]):
            text[end] = MINUS
            end += table[row, column] < 0
            value = rest = abs(table[row, column])
            digits = 0
            while rest or digits <= decimals:
                rest //= 10
                digits += 1
            width = digits + (decimals > 0)
            for digit_index in range(width):
                if decimals and digit_index == decimals:
                    text[end + width - 1 - digit_index] = POINT
                else:
                    text[end + width - 1 - digit_index] = ZERO + value % 10
                    value //= 10
            text[end + width] = after[column]
            end += width + 1
        start[row + 1] = end
