"""Run a small model's batches side by side, each on one core.

That needs no synchronisation between operations, so it is faster than one batch on all cores, and
it loses nothing when other threads share those cores.
"""

import copy
import threading
from collections.abc import Callable, Iterator, Sequence

from gimdiff.generation.pipeline import GimDiffusionPipeline
from gimdiff.generation.streaming import map_in_background
from gimdiff.generation.threads import limit_threads, pin_current_thread


def map_on_replicas[Item, Result](
    pipeline: GimDiffusionPipeline,
    function: Callable[[GimDiffusionPipeline, Item], Result],
    items: Sequence[Item],
    worker_count: int,
) -> Iterator[Result]:
    """Yield `function(pipeline, item)` in order. Any other model runs in the caller's thread."""
    if not pipeline.is_small_cpu_model or min(worker_count, len(items)) < 2:
        yield from (function(pipeline, item) for item in items)
        return
    worker = threading.local()

    def run_item(item: Item) -> Result:
        if not hasattr(worker, "pipeline"):
            pin_current_thread()
            worker.pipeline = _replicate_pipeline(pipeline)
        return function(worker.pipeline, item)

    with limit_threads():
        for _, result in map_in_background(run_item, items, worker_count, worker_count):
            yield result


def _replicate_pipeline(pipeline: GimDiffusionPipeline) -> GimDiffusionPipeline:
    """A copy with its own tokenizer and other mutable state, which shares the weights."""
    weights = (*pipeline.model.parameters(), *pipeline.vae.parameters())
    return copy.deepcopy(pipeline, {id(weight): weight for weight in weights})
