"""Train the starter and the paper's three ablations (4.4) for equal steps, and print a table.

    gimdiff prepare --procedural 100000 -o runs/data
    python tools/run_ablations.py runs/data -o runs/ablations --steps 2000
    python tools/run_ablations.py -o runs/ablations --score-only

Each run is OUTPUT/PRESET. Stages whose settings equal the starter's are copied from its run.
Called again, this resumes.
"""

import argparse
import json
import shutil
from pathlib import Path

from gimdiff import GimDiffusionPipeline
from gimdiff_train import evaluate, load_preset, train
from gimdiff_train.evaluation.requests import read_requests

PRESETS = ("starter", "ablation-no-text-attention", "ablation-joined", "ablation-cylindrical")
MEASURES = (
    "part_colours_correct", "counts_correct", "object_colour_correct", "life_sized", "parts_named",
    "supported",
)  # fmt: skip
PROMPTS = Path(__file__).with_name("starter_prompts.toml")


def train_preset(name: str, dataset: Path, output_directory: Path, step_count: int) -> None:
    preset, starter, run = load_preset(name), load_preset("starter"), output_directory / name
    for stage in ("vae", "base"):
        if name != "starter" and getattr(preset, stage) == getattr(starter, stage):
            shutil.copytree(output_directory / "starter" / stage, run / stage, dirs_exist_ok=True)
        else:
            train(stage, dataset, run, preset)
    collab = preset.collab.model_copy(update={"steps": step_count})
    train("collab", dataset, run, preset.model_copy(update={"collab": collab}))


def score_run(run: Path) -> dict[str, float]:
    """The summary in `run`/results, which is computed if it is missing."""
    if not (run / "results").exists():
        requests = [each for each in read_requests(PROMPTS) if each.section != "unknown"]
        evaluate(GimDiffusionPipeline.from_pretrained(run), requests, run / "results")
    return json.loads((run / "results/result.json").read_text(encoding="utf-8"))["summary"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("dataset", type=Path, nargs="?", help="a procedural dataset")
    source.add_argument("--score-only", action="store_true", help="score the finished runs")
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--steps", type=int, default=2000, help="of each run's collab stage")
    arguments = parser.parse_args()

    names = list(PRESETS)
    if arguments.score_only:
        names = [x for x in PRESETS if (arguments.output / x / "collab/config.json").is_file()]
        if not names:
            parser.error(f"{arguments.output}: holds no finished run of {', '.join(PRESETS)}")
    else:
        for name in names:
            train_preset(name, arguments.dataset, arguments.output, arguments.steps)
    print(f"| preset | {' | '.join(MEASURES)} |\n{'|---' * (len(MEASURES) + 1)}|", flush=True)
    for name in names:
        summary = score_run(arguments.output / name)
        figures = " | ".join(f"{summary[measure]:.0%}" for measure in MEASURES)
        print(f"| `{name}` | {figures} |", flush=True)


if __name__ == "__main__":
    main()
