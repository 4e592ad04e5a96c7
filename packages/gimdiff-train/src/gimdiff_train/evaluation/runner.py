"""Sample a model on a list of prompts, and write what was measured."""

import json
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

import gim_core
from gim_core import GimError, Mesh
from gim_core.files import PathLike, stage_output
from gimdiff_train.data.dataset import Dataset
from gimdiff_train.evaluation import t3bench
from gimdiff_train.evaluation.features import DINOV2, Features
from gimdiff_train.evaluation.generation import Pipeline, Request, Stopwatch, generate
from gimdiff_train.evaluation.html_report import page
from gimdiff_train.evaluation.mesh_quality import quality
from gimdiff_train.evaluation.prompt_adherence import probe
from gimdiff_train.evaluation.reference_set import Reference

FORMAT_VERSION = 1
RENDER_PIXELS = 192
# A sample this near a training object, in diagonals, is a copy of it.
COPY_CHAMFER = 0.01


def evaluate(
    pipeline: Pipeline,
    requests: Sequence[tuple[str, str | None]],
    output: PathLike,
    *,
    dataset: PathLike | None = None,
    held_out: PathLike | None = None,
    features: str = DINOV2,
    held_out_colours: float | None = None,
    scorer: str | None = None,
    t3_export: bool = False,
) -> dict[str, Any]:
    """Write result.json and index.html into the new folder `output`, and return the former.

    Args:
        requests: Prompts, each with its kind or None. The nth is sampled at seed n.
        dataset: What the model was trained on. Kinds, debris and novelty are judged against it.
        held_out: A dataset that it was not trained on, in place of that one's validation objects.
        held_out_colours: The preset's setting of that name. If given, the probes are run.
        scorer: ImageReward's or a CLIP model's name, for T³Bench's quality protocol.
        t3_export: Whether to write the meshes as T³Bench's scripts read them.
    """
    output, asked = Path(output), [Request(*request) for request in requests]
    if output.exists():
        raise GimError(f"{output}: already exists; choose a new name for the results")
    if not dataset and (held_out or held_out_colours is not None):
        raise GimError("held-out objects and probes need the dataset that the model was trained on")
    paths = [t3bench.mesh_path(Path(), prompt) if t3_export else None for prompt, _ in asked]
    score = t3bench.load_scorer(scorer) if scorer else None
    reference = _reference(dataset, held_out, features, asked) if dataset else None

    watch, rows = Stopwatch(), []
    output.parent.mkdir(parents=True, exist_ok=True)
    with stage_output(output) as folder:
        (folder / "renders").mkdir(parents=True)
        for seed, request in enumerate(tqdm(asked, "samples", disable=None)):
            with warnings.catch_warnings(record=True, action="always") as notes:
                (sample,) = generate(pipeline, request.prompt, [seed], watch)
            row: dict[str, Any] = {"seed": seed, **request._asdict(), "empty": not sample.mesh}
            row["notes"] = [
                str(note.message) for note in notes if issubclass(note.category, UserWarning)
            ]
            if sample.mesh:
                with watch("meshing_and_decimation"):
                    asset = pipeline.to_mesh(sample.image, {})
                row |= quality(sample.image, sample.mesh) | {"render": f"renders/{seed}.png"}
                gim_core.render(asset, RENDER_PIXELS, smooth=True).save(folder / row["render"])
                if path := paths[seed]:
                    (folder / path).parent.mkdir(parents=True, exist_ok=True)
                    sample.mesh.export(folder / path, up="z")
            if score:
                row["score"] = t3bench.score(sample.mesh, request.prompt, score)
            rows.append(row | (reference.judge(request, sample) if reference else {}))

        summary = _summary(rows, watch, scorer) | (reference.summary(asked) if reference else {})
        if reference and held_out_colours is not None:

            def make(prompt: str, seeds: Sequence[int]) -> list[Mesh | None]:
                return [each.mesh for each in generate(pipeline, prompt, seeds, Stopwatch())]

            summary |= probe(make, reference.training.kinds, held_out_colours)
        result = {"version": FORMAT_VERSION, "model": pipeline.name, "summary": summary}
        result["samples"] = rows
        (folder / "result.json").write_text(json.dumps(result, indent=1) + "\n", encoding="utf-8")
        (folder / "index.html").write_text(page(result), encoding="utf-8")
    return result


def _reference(
    dataset: PathLike, held_out: PathLike | None, features: str, asked: list[Request]
) -> Reference:
    training, others = Dataset(dataset), Dataset(held_out) if held_out else None
    kinds = {captions[0] for each in (training, others) if each for captions in each.captions}
    if unknown := [kind for _, kind in asked if kind and kind not in kinds]:
        raise GimError(f"no real object has {unknown[0]!r} as its kind, which is its first caption")
    return Reference(training, others, Features(features))


def _summary(rows: list[dict[str, Any]], watch: Stopwatch, scorer: str | None) -> dict[str, Any]:
    """Each measure's mean over the samples that have it, and each stage's median time."""
    values: dict[str, list[float]] = {}
    for row in rows:
        for name, value in row.items():
            if isinstance(value, int | float) and name != "seed":
                values.setdefault(name, []).append(value)
    if distances := values.get("chamfer_to_training"):
        values["copies"] = [distance < COPY_CHAMFER for distance in distances]
    if scorer:
        official = scorer.startswith(t3bench.IMAGE_REWARD)
        values["t3_quality" if official else "clip_quality"] = values.pop("score")
    means = {name: float(np.mean(column)) for name, column in values.items()}
    times = {f"seconds_{stage}": float(np.median(x)) for stage, x in watch.seconds.items()}
    return {"samples": len(rows)} | means | times
