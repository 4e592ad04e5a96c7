"""Record a denoiser's step as a CUDA graph, which launches all of its kernels in one call."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import torch
from torch import Tensor, nn
from torch.utils._pytree import tree_leaves, tree_map_only

from collab_control.loss import Denoiser
from collab_control.text_encoding import TextConditioning

# Each batch size and each prompt length needs its own graph.
MAX_GRAPH_COUNT = 32
DenoiserArguments = tuple[Sequence[Tensor], Tensor, TextConditioning]
Replay = Callable[[], Sequence[Tensor]]


class Recorder:
    """Records graphs that share one memory pool, so no two of them may run at the same time."""

    def __init__(self, device: torch.device) -> None:
        self.stream, self.pool = torch.cuda.Stream(device), torch.cuda.graph_pool_handle()

    def record_step(self, step: Replay) -> Replay:
        """Return an equivalent of `step`, whose outputs are valid until any graph's next replay."""
        graph, current = torch.cuda.CUDAGraph(), torch.cuda.current_stream(self.stream.device)
        self.stream.wait_stream(current)
        with torch.cuda.device(self.stream.device), torch.cuda.stream(self.stream):
            step()  # Compilation and the libraries' lazy initialisation cannot be recorded.
            with torch.cuda.graph(graph, self.pool, self.stream, capture_error_mode="thread_local"):
                outputs = step()
        current.wait_stream(self.stream)

        def replay_graph() -> Sequence[Tensor]:
            graph.replay()
            return outputs

        return replay_graph


class GraphCache:
    """One model's most recently used graphs. They are valid while its `addresses` are."""

    def __init__(self, addresses: list[int], recorder: Recorder) -> None:
        self.addresses, self.recorder = addresses, recorder
        self.graphs: OrderedDict[Hashable, tuple[list[Any], Replay]] = OrderedDict()

    def run_step(self, model: Denoiser, *arguments: *DenoiserArguments) -> list[Tensor]:
        leaves = tree_leaves(arguments)
        key = tuple((x.shape, x.dtype) if isinstance(x, Tensor) else x for x in leaves)
        with _GRAPH_LOCK:
            if key not in self.graphs:
                inputs = tree_map_only(Tensor, torch.clone, arguments)
                self.graphs[key] = (
                    tree_leaves(inputs),
                    self.recorder.record_step(partial(model, *inputs)),
                )
            self.graphs.move_to_end(key)
            if len(self.graphs) > MAX_GRAPH_COUNT:
                self.graphs.popitem(last=False)
            buffers, replay = self.graphs[key]
            for buffer, leaf in zip(buffers, leaves, strict=True):
                if isinstance(buffer, Tensor):
                    buffer.copy_(leaf)
            return [output.clone() for output in replay()]


_GRAPH_LOCK = threading.Lock()
_CACHES: WeakKeyDictionary[nn.Module, GraphCache] = WeakKeyDictionary()


def build_graphed_denoiser(model: nn.Module, device: torch.device) -> Denoiser:
    """`model`, for use without gradients. Its graphs are kept until its weights are moved."""
    addresses = [tensor.data_ptr() for tensor in (*model.parameters(), *model.buffers())]
    with _GRAPH_LOCK:
        if model not in _CACHES or _CACHES[model].addresses != addresses:
            _CACHES[model] = GraphCache(addresses, Recorder(device))
        return partial(_CACHES[model].run_step, model)


def discard_graphs(model: nn.Module) -> None:
    _CACHES.pop(model, None)
