"""report.csv: the outcome of every input, and its reason."""

import csv
import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from gimdiff_train.preparation.conversion import Conversion
from gimdiff_train.preparation.journal import Journal
from gimdiff_train.preparation.selection import Selection
from gimdiff_train.preparation.sources.discovery import Input

METRICS = ("charts", "artist_uv_share", "lost_share", "overlap_share")
COLUMNS = ("file", "outcome", "reason", "caption", "split", "triangles", *METRICS)


def get_conversion(each: Input, journal: Journal) -> Conversion:
    return Conversion("skipped", each.skip_reason) if each.skip_reason else journal[each.source]


def write_report(
    path: Path, inputs: Iterable[Input], selection: Selection, journal: Journal
) -> Counter[str]:
    """Return the count of each outcome."""
    outcomes: Counter[str] = Counter()
    with path.open("w", newline="", encoding="utf-8-sig", errors="backslashreplace") as file:
        writer = csv.writer(file)
        writer.writerow(COLUMNS)
        for each in inputs:
            result = get_conversion(each, journal)
            dropped = selection.dropped.get(each.source)
            outcome, reason = ("skipped", dropped) if dropped else (result.outcome, result.reason)
            split = selection.get_split(each.source) if outcome == "accepted" else ""
            texts = (each.source, outcome, reason, "".join(each.captions[:1]), split)
            report = json.loads(result.header)["report"] if result.header else None
            metrics = [round(report[name], 6) if report else "" for name in METRICS]
            writer.writerow([*map(_escape_formula, texts), result.triangles, *metrics])
            outcomes[outcome] += 1
    return outcomes


def _escape_formula(cell: str) -> str:
    """A spreadsheet would evaluate a cell with one of these prefixes as a formula."""
    return f"'{cell}" if cell.startswith(tuple("=+-@\t\r")) else cell
