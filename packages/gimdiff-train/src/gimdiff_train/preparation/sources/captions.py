"""Read a captions file, and assign its captions to meshes."""

import csv
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from gim_core import GimError
from gimdiff_train.preparation.sources.caption_csv import read_csv_pairs
from gimdiff_train.preparation.sources.caption_json import read_json_pairs
from gimdiff_train.preparation.sources.source_index import SourceIndex

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")


def read_captions(path: Path, sources: Sequence[str]) -> dict[str, list[str]]:
    """The captions of each of the meshes that the file names. Its other rows are not kept."""
    index = SourceIndex(sources)
    read_pairs = read_json_pairs if path.suffix.lower() in JSON_SUFFIXES else read_csv_pairs
    captions = defaultdict(list)
    try:
        with path.open(encoding="utf-8-sig") as file:
            for name, caption in read_pairs(file, index):
                for source in index.find_sources(name):
                    captions[source].append(" ".join(caption.split()))
    except UnicodeError as error:
        raise GimError(f"{path}: expected UTF-8 text; save it as CSV UTF-8 or JSON") from error
    except OSError as error:
        raise GimError(f"{path}: cannot be read: {error.strerror}") from error
    except (csv.Error, RecursionError, ValueError) as error:
        raise GimError(f"{path}: cannot be read as captions: {error}") from error
    if not captions:
        raise GimError(
            f"{path}: expected rows such as `{sources[0]},a caption`, or columns or keys named "
            "`file` and `caption`; none names a mesh and gives a caption"
        )
    return dict(captions)
