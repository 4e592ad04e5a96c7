"""Measure how well training is fed, and print a Markdown table.

    python tools/benchmark_training.py [--only NAME ...] [--objects N] [--steps N]

The networks have random weights, and the objects have one synthetic image and distinct captions.
Only the first and last shards of each store are encoded. The others are hard links to the first,
so rows are read from the page cache. A CPU is timed in CPU seconds; set OMP_NUM_THREADS=1.
"""

import argparse
import gc
import json
import multiprocessing
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from functools import partial
from itertools import batched, repeat
from pathlib import Path
from typing import Any

import torch
from check_gpu import write_dataset
from diffusers import DDIMScheduler
from diffusers.models.attention_processor import Attention, AttnProcessor, AttnProcessor2_0
from transformers import BertConfig, BertModel

from collab_control import TextConditioning
from gim_vae import GeometryVAE
from gimdiff_train import Dataset, Preset, load_preset
from gimdiff_train.data.dataset import HEADER, INDEX
from gimdiff_train.dataloading import encoded_table
from gimdiff_train.dataloading.denoising_examples import DenoisingSource
from gimdiff_train.dataloading.latent_tables import AlbedoTable, GeometryTable
from gimdiff_train.dataloading.prompt_embedding import PromptTable
from gimdiff_train.dataloading.sampling import sample_stream
from gimdiff_train.training import distributed, loop, runner
from gimdiff_train.training.pass_planning import configure_passes
from gimdiff_train.training.planning import plan_jobs
from gimdiff_train.training.stages.stage import Stage
from gimdiff_train.training.throughput import count_example_flops
from gimdiff_train.training.train_state import TrainState

sys.path.append(str(Path(__file__).parents[1] / "tests/support"))

Row = tuple[str, str]
CPU = torch.device("cpu")
DEVICE = torch.device("cuda") if torch.cuda.is_available() else CPU
# The paper's batches are divided among this many GPUs.
PAPER_DEVICES = 8
SMALL_SETTINGS = {
    "layout": {"resolution": 96},
    "vae": {"latent_channels": 20},
    "base": {"albedo_size": 48, "patch_size": 16, "width": 160, "batch_size": 128},
    "collab": {
        "branch": {"patch_size": 4, "num_attention_heads": 9, "attention_head_dim": 32},
        "text_attention": True,
        "batch_size": 192,
    },
}
# Smaller than in training, which keeps the set-up short.
encoded_table.SHARD_ITEMS = 32


def read_clock(device: torch.device) -> float:
    return time.process_time() if device == CPU else time.perf_counter()


def measure_seconds(job: Callable[[], object], device: torch.device = CPU) -> float:
    synchronise = torch.get_device_module(device).synchronize
    synchronise()
    start = read_clock(device)
    job()
    synchronise()
    return read_clock(device) - start


def create_dataset(parent: Path, preset: Preset, object_count: int) -> Dataset:
    directory = Path(tempfile.mkdtemp(dir=parent), "data")
    write_dataset(directory, preset.layout.model_dump())
    entry = json.loads((directory / INDEX).read_text().splitlines()[0])
    with (directory / INDEX).open("w") as lines:
        for index in range(object_count):
            caption = f"a big wooden chair with red legs, a blue seat and the number {index}"
            print(json.dumps(entry | {"source": f"{index}.glb", "captions": [caption]}), file=lines)
    header = json.loads((directory / HEADER).read_text()) | {"objects": object_count}
    (directory / HEADER).write_text(json.dumps(header))
    return Dataset(directory)


def fill_stores(
    tables: Sequence[encoded_table.EncodedTable[Any]], parent: Path, device: torch.device
) -> float:
    """Return the seconds that encoding takes for each object."""
    directory, seconds = Path(tempfile.mkdtemp(dir=parent)), 0.0
    for table in tables:
        store = table.store = table.describe_store(directory)
        store.directory.mkdir()
        last = store.shard_count - 1
        store.write_shard(last, table.iterate_shard(last, device, None))
        rows = table.iterate_shard(0, device, None)
        seconds += measure_seconds(partial(store.write_shard, 0, rows), device)
        for shard in range(1, last):
            store.shard_paths[shard].hardlink_to(store.shard_paths[0])
    return seconds / encoded_table.SHARD_ITEMS


def build_stage(
    name: str, preset: Preset, run: Path, object_count: int, device: torch.device
) -> Stage[Any, Any]:
    run.mkdir(exist_ok=True)
    if not (run / "vae").exists():
        design = preset.vae.model_dump(include={"design", "latent_channels", "width", "layers"})
        GeometryVAE(**design, coordinates=preset.layout.coordinates).save_pretrained(run / "vae")
    job = plan_jobs([name], create_dataset(run, preset, object_count), preset, run, None)[0]
    return runner._build_stage(job, device)


def build_small_stage(name: str, directory: Path, object_count: int) -> Stage[Any, Any]:
    """Transformers on 3×3 tokens, with a text encoder of all-MiniLM-L6-v2's size, on the CPU."""
    import tiny_models

    run, encoder = directory / "small", directory / "encoder"
    base = SMALL_SETTINGS["base"] | {"text_encoder": str(encoder)}
    preset = Preset.model_validate(SMALL_SETTINGS | {"base": base})
    if not encoder.exists():
        config = BertConfig(
            vocab_size=1000, hidden_size=384, num_hidden_layers=6, intermediate_size=1536
        )
        BertModel(config).save_pretrained(encoder)
        tiny_models.build_tokenizer().save_pretrained(encoder)
        build_stage("base", preset, run, 1, CPU).export_networks(run / "base")
    return build_stage(name, preset, run, object_count, CPU)


def build_paper_stage(section: str, directory: Path, object_count: int) -> Stage[Any, Any]:
    """One of eight GPUs' part of the `paper` preset's `section`."""
    import paper_size

    run, settings = directory / "paper", load_preset("paper").model_dump()
    name = "vae" if section == "vae" else "collab"
    settings[name]["batch_size"] = settings[section]["batch_size"] // PAPER_DEVICES
    settings["base"]["pretrained"] = str(run / "base")
    if section == "coarse":
        resolution = settings["coarse"]["resolution"]
        settings["layout"]["resolution"] = settings["base"]["albedo_size"] = resolution
    if name == "collab" and not (run / "base").exists():
        with DEVICE:
            paper_size.build_stable_diffusion().save_pretrained(run / "base")
    preset = Preset.model_validate(settings | {"coarse": None})
    return build_stage(name, preset, run, object_count, DEVICE)


class StepTimer:
    """Takes the training loop's steps, each on examples that no earlier one had."""

    def __init__(self, stage: Stage[Any, Any]) -> None:
        self.stage, self.accelerator = stage, distributed.create_accelerator()
        self.plan = configure_passes(stage, self.accelerator)
        self.example_flops = count_example_flops(stage)
        self.train_state, self.step = TrainState(stage, stage.schedule), 0

    def take_step(self, batches: Iterator[Any]) -> float:
        """Return the seconds spent waiting for the batch."""
        stage, start = self.stage, read_clock(self.stage.device)
        batch = next(batches)
        waiting_seconds = read_clock(stage.device) - start
        loop.accumulate_step(stage, stage, batch, self.plan.micro_batch, self.accelerator)
        self.train_state.clip_gradients()
        self.train_state.apply_step(self.step, 1e-5)
        self.step += 1
        return waiting_seconds

    def measure_steps(self, step_count: int, in_memory: bool = False) -> tuple[float, float]:
        """The seconds of a step and of its wait, after one step that is not timed."""
        with closing(self.stage.iterate_batches(self.step, 0, 1)) as stream:
            batches, waits = repeat(next(stream)) if in_memory else stream, []
            self.take_step(batches)
            seconds = measure_seconds(
                lambda: waits.extend(self.take_step(batches) for _ in range(step_count)),
                self.stage.device,
            )
        return seconds / step_count, sum(waits) / step_count


def measure_stage(
    build: Callable[[Path, int], Stage[Any, Any]], directory: Path, object_count: int, steps: int
) -> Iterator[Row]:
    stage = build(directory, object_count)
    timer, size, tables = StepTimer(stage), stage.schedule.batch_size, stage.list_tables()
    yield "chosen", f"batch of {size}, {timer.plan}"
    if tables:
        seconds, waiting = timer.measure_steps(max(steps // 3, 1))
        yield "streamed", f"{size / seconds:.1f} samples/s, {waiting / seconds:.1%} waiting"
        yield "storing", f"{1 / fill_stores(tables, directory, stage.device):.1f} objects/s"
    # Alternating cancels a drift in the clock rate or the load.
    pairs = [[timer.measure_steps(steps // 2, x) for x in (False, True)] for _ in range(2)]
    (seconds, waiting), (memory_seconds, _) = torch.tensor(pairs).mean(dim=0).tolist()
    flops = timer.example_flops * size / seconds
    yield "training", f"{size / seconds:.1f} samples/s, {flops / 1e12:.3g} TFLOP/s"
    yield "waiting for data (at most 10%)", f"{waiting / seconds:.1%}"
    yield "against a batch in memory (at least 90%)", f"{memory_seconds / seconds:.1%}"
    if stage.device != CPU:
        yield "peak device memory", f"{torch.cuda.max_memory_allocated() / 1e9:.1f} GB"


def measure_peak_memory(directory: Path, object_count: int, steps: int) -> int:
    """In bytes, on Linux, for a process that does nothing else."""
    stage = build_small_stage("base", directory, object_count)
    fill_stores(stage.list_tables(), directory, CPU)
    StepTimer(stage).measure_steps(steps)
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def measure_memory(directory: Path, object_count: int, steps: int) -> Iterator[Row]:
    build_small_stage("base", directory, 1)
    counts, context = (object_count // 10, object_count), multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
        small, large = pool.map(partial(measure_peak_memory, directory, steps=steps), counts)
    yield (
        f"growth from {counts[0]:,} objects to {counts[1]:,} (at most 20%)",
        f"{large / small - 1:.1%}: {small / 1e6:.0f} MB to {large / 1e6:.0f} MB",
    )


def measure_delivery(directory: Path, object_count: int, steps: int) -> Iterator[Row]:
    """The encoders are replaced by random tensors of their outputs' shapes."""
    preset = load_preset("paper")
    dataset, rotation_count = create_dataset(directory, preset, object_count), 4

    def embed_prompts(prompts: Sequence[str]) -> TextConditioning:
        return TextConditioning(torch.randn(len(prompts), 77, 1024), None)

    def encode_images(channel_count: int, images: torch.Tensor) -> torch.Tensor:
        return torch.randn(len(images), channel_count, 96, 96)

    source = DenoisingSource(
        PromptTable(dataset.captions, preset.captions, embed_prompts),
        AlbedoTable(dataset, 768, rotation_count, [None], partial(encode_images, 4), CPU),
        GeometryTable("geometry", dataset, rotation_count, partial(encode_images, 8), CPU),
        preset.augment,
        preset.collab.timestep_beta,
        DDIMScheduler(),
    )
    fill_stores(source.tables, directory, CPU)
    example_count = 300 * steps
    stream_indices = batched(range(example_count), 8, strict=False)
    samples = (sample_stream(dataset.training, 0, indices) for indices in stream_indices)
    seconds = measure_seconds(lambda: sum(map(len, source.iterate_batches(samples, CPU, 0))))
    yield "stored 768×768 examples, one core (at least 500)", f"{example_count / seconds:.0f}/s"


def measure_muon(directory: Path, object_count: int, steps: int) -> Iterator[Row]:
    for name in ("base", "collab"):
        stage = build_small_stage(name, directory, 1)
        timers, seconds = [], torch.zeros(2)
        for optimiser in ("muon", "adamw"):
            stage.schedule = stage.schedule.model_copy(update={"optimiser": optimiser})
            timers.append(StepTimer(stage))
        batches = repeat(next(stage.iterate_batches(0, 0, 1)))
        for step in range(1 + steps):
            durations = [measure_seconds(partial(x.take_step, batches)) for x in timers]
            seconds += torch.tensor(durations) * (step > 0)
        yield f"a step of {name}, against AdamW (at most 1.2)", f"{seconds[0] / seconds[1]:.2f}×"


def measure_attention(directory: Path, object_count: int, steps: int) -> Iterator[Row]:
    """A whole layer of 8 heads, with its projections, forwards and backwards on the CPU."""
    for head_width in (16, 64):
        layer, results = Attention(8 * head_width, dim_head=head_width), []

        def run_passes(tokens: torch.Tensor, layer: Attention = layer) -> None:
            layer(tokens).square().sum().backward()

        for token_count in (9, 36, 144, 576):
            tokens, seconds = torch.randn(1152 // token_count, token_count, 8 * head_width), []
            for processor in (AttnProcessor2_0(), AttnProcessor()):
                layer.set_processor(processor)
                job = partial(run_passes, tokens)
                seconds.append(min(measure_seconds(job) for _ in range(steps)))
            results.append(f"{seconds[0] / seconds[1]:.2f}× at {token_count} tokens")
        yield f"fused time over plain products, heads of {head_width}", ", ".join(results)


BENCHMARKS: dict[str, Callable[[Path, int, int], Iterator[Row]]] = {
    "small-base": partial(measure_stage, partial(build_small_stage, "base")),
    "small-collab": partial(measure_stage, partial(build_small_stage, "collab")),
    "memory": measure_memory,
    "delivery": measure_delivery,
    "muon": measure_muon,
    "attention": measure_attention,
    **{
        f"paper-{section}": partial(measure_stage, partial(build_paper_stage, section))
        for section in ("coarse", "collab", "vae")
    },
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    # The paper's size needs a GPU, and the other benchmarks measure a CPU.
    default = [name for name in BENCHMARKS if name.startswith("paper") == (DEVICE != CPU)]
    parser.add_argument("--only", nargs="+", choices=BENCHMARKS, default=default)
    parser.add_argument("--objects", type=int, default=100_000)
    parser.add_argument("--steps", type=int, default=6, help="timed steps, at least 2")
    arguments = parser.parse_args()
    if arguments.steps < 2 or arguments.objects < 1000:
        parser.error("expected --steps of at least 2 and --objects of at least 1000")
    print("| benchmark | what | result |\n|---|---|---|", flush=True)
    with tempfile.TemporaryDirectory() as directory:
        for name in arguments.only:
            for row in BENCHMARKS[name](Path(directory), arguments.objects, arguments.steps):
                print("|", " | ".join([name, *row]), "|", flush=True)
            gc.collect()
            if DEVICE != CPU:
                torch.cuda.reset_peak_memory_stats()


if __name__ == "__main__":
    main()
