"""Read a dataset's files."""

import csv


def read_report(directory):
    with (directory / "report.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["file"]: row for row in csv.DictReader(file)}


def read_files(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}
