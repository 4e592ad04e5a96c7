"""Save a tiny tiled model in the directory `argv[1]`, and run `gimdiff` on the other arguments.

One process does both, so that torch is imported once.
"""

import json
import sys
from pathlib import Path

from gimdiff.cli import main
from tiled_pipeline import build_tiled_pipeline

CATEGORIES = {"chair": ["seat"], "table": ["desk"], "<b>stool</b>": ["bar seat"]}

if __name__ == "__main__":
    directory, pipeline = Path(sys.argv.pop(1)), build_tiled_pipeline()
    pipeline.vae.save_pretrained(directory / "vae")
    pipeline.model.base.save_pretrained(directory / "base")
    pipeline.model.save_pretrained(directory / "collab")
    (directory / "collab" / "kinds.json").write_text(json.dumps({"captions": CATEGORIES}))
    main()
