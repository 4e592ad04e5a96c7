"""Convert a manifest's values, which are TOML's types or the text of a spreadsheet's cells."""

import re

from gim_core import GimError

METRES_PER_UNIT = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254, "ft": 0.3048}
UNIT_ALIASES = {"metres": "m", "meters": "m", "inches": "in", "feet": "ft"}
BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
GROUPED_INTEGER = re.compile(r"[1-9]\d{0,2}(?:([ ,.'’])\d{3})(?:\1\d{3})*(?=[.,]0+$|$)")
# Spreadsheets mark a number as text with ' or ="...".
TEXT_MARKERS = re.compile(r"""^'|^="|"$""")


def parse_text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise GimError(f"expected {name} as text, got {value!r}")
    return value


def parse_keyword(name: str, value: object) -> str:
    keyword = parse_text(name, value).strip().lower()
    return "centre" if keyword == "center" else keyword


def parse_names(name: str, value: object) -> list[str]:
    if isinstance(value, list | tuple):
        return [parse_text(name, each) for each in value]
    return [each.strip() for each in re.split("[,;]", parse_text(name, value)) if each.strip()]


def parse_boolean(name: str, value: object) -> bool:
    if (text := str(value).lower()) not in BOOLEANS:
        raise GimError(f"expected {name} as true or false, got {value!r}")
    return BOOLEANS[text]


def parse_integer(name: str, value: object) -> int:
    """Accepts "2000", "2,000", "2 000" and "2000.00"."""
    text = TEXT_MARKERS.sub("", str(value))
    if isinstance(value, str) and (match := GROUPED_INTEGER.match(text)):
        return int(re.sub(r"\D", "", match[0]))
    if match := re.fullmatch(r"([+-]?\d{1,20})([.,]0+)?", text):
        return int(match[1])
    raise GimError(f"expected {name} as a whole number, got {value!r}")


def parse_number(name: str, value: object) -> float:
    return _parse_quantity(name, value, {})


def parse_fraction(name: str, value: object) -> float:
    return _parse_quantity(name, value, {"%": 0.01})


def parse_length(name: str, value: object) -> float:
    """In metres."""
    return _parse_quantity(name, value, METRES_PER_UNIT)


def _parse_quantity(name: str, value: object, factors: dict[str, float]) -> float:
    """A number with a decimal point or comma, and optionally a unit among `factors`."""
    text = TEXT_MARKERS.sub("", str(value)).lower()
    match = re.fullmatch(r"([+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d{1,2})?) ?([a-z%]*)", text)
    unit = match and UNIT_ALIASES.get(match[2], match[2])
    if not match or (unit and unit not in factors):
        units = f", optionally in {', '.join(factors)}" if factors else ""
        raise GimError(f"expected {name} as a number{units}; got {value!r}")
    separator = "[.,]" if unit == "mm" else ","
    if re.fullmatch(rf"[1-9]\d{{0,2}}{separator}\d{{3}}", match[1]):
        raise GimError(
            f"{name} {value!r} could have a decimal or a thousands separator; write "
            f"{float(match[1].replace(',', '.')):g} or {re.sub('[.,]', '', match[1])}"
        )
    return round(float(match[1].replace(",", ".")) * factors.get(unit or "", 1.0), 12)
