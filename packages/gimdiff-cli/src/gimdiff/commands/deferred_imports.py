"""Defer the modules that diffusers and transformers import eagerly and sampling never runs.

They are two thirds of those libraries' import time. A deferred module executes when something is
first read from it, so a library that starts to need one still gets it. This alters the import
system, so only a command, which owns its process, may use it.
"""

import importlib.metadata
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

# Each module, and the functions that can be imported from it without executing it. The modules
# of a deferred package are imported one by one, without the others that its __init__ imports.
DEFERRED_MODULES = {
    "diffusers.hooks": (),
    "diffusers.models.autoencoders": (),
    "diffusers.models.transformers": (),
    "diffusers.models.unets": (),
    "scipy.integrate": (),
    "scipy.optimize": ("linear_sum_assignment",),
    "scipy.stats": (),
    "torch._dynamo": (),
    "torch._dynamo._trace_wrapped_higher_order_op": ("TransformGetItemToIndex",),
    "torch.fx.experimental.symbolic_shapes": ("has_free_unbacked_symbols",),
    "transformers": (),
    "transformers.models": (),
}
# The __init__ of transformers reads the source of all its models, to find where each class is.
CLASS_MODULES = {
    ("transformers", "AutoModel"): "transformers.models.auto.modeling_auto",
    ("transformers", "AutoTokenizer"): "transformers.models.auto.tokenization_auto",
}
COMPILER = "torch._dynamo"
# These only mark a function for the compiler.
COMPILER_DECORATORS = ("allow_in_graph", "assume_constant_result", "disable")


class DeferringLoader(Loader):
    """Gives one module only `placeholders`, until another of its attributes is read."""

    def __init__(self, loader: Loader, function_names: Sequence[str]) -> None:
        self.loader, self.function_names = loader, function_names
        self.placeholders: dict[str, object] = {}

    def exec_module(self, module: ModuleType) -> None:
        def get_attribute(name: str) -> object:
            if class_module := CLASS_MODULES.get((module.__name__, name)):
                return getattr(import_module(class_module), name)
            if (module.__name__, name) == ("transformers", "__version__"):
                return importlib.metadata.version(module.__name__)
            # The import system probes for special attributes, and for submodules that it can load.
            is_special = name.startswith("__") and name != "__all__"
            if is_special or PathFinder.find_spec(name, vars(module).get("__path__", [])):
                raise AttributeError(name)
            return getattr(self._execute_module(module), name)

        def build_forwarder(name: str) -> Callable[..., object]:
            def call_function(*args: object, **kwargs: object) -> object:
                return getattr(self._execute_module(module), name)(*args, **kwargs)

            return call_function

        self.placeholders = {name: build_forwarder(name) for name in self.function_names}
        self.placeholders["__getattr__"] = get_attribute
        if module.__name__ == COMPILER:
            self.placeholders |= dict.fromkeys(COMPILER_DECORATORS, _return_undecorated)
        vars(module).update(self.placeholders)

    def _execute_module(self, module: ModuleType) -> ModuleType:
        if self.placeholders and sys.modules.get(module.__name__) is module:
            while self.placeholders:
                delattr(module, self.placeholders.popitem()[0])
            self.loader.exec_module(module)
            if (replacement := sys.modules[module.__name__]) is not module:
                vars(module)["__getattr__"] = partial(getattr, replacement)
        return import_module(module.__name__)


class DeferringFinder(MetaPathFinder):
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in DEFERRED_MODULES:
            return None
        if (spec := PathFinder.find_spec(name, path)) and spec.loader:
            spec.loader = DeferringLoader(spec.loader, DEFERRED_MODULES[name])
        return spec


@contextmanager
def defer_imports() -> Iterator[None]:
    """For loading a model that will be neither compiled nor distributed."""
    import torch

    sys.meta_path.insert(0, finder := DeferringFinder())
    try:
        # diffusers would list every installed file, to name optional quantisation libraries.
        with _replace_attribute(importlib.metadata, "packages_distributions", dict):
            import_module("diffusers")
        # transformers supports such builds of torch, and then imports no sharding code.
        with _replace_attribute(torch.distributed, "is_available", lambda: False):
            yield
    finally:
        sys.meta_path.remove(finder)
        _discard_deferred_compiler()


def _discard_deferred_compiler() -> None:
    """Its modules import each other in cycles, so a later import must start with its __init__."""
    for name in reversed([name for name in DEFERRED_MODULES if name.startswith("torch.")]):
        loader = getattr(sys.modules.get(name), "__loader__", None)
        if isinstance(loader, DeferringLoader) and loader.placeholders:
            parent_name, _, attribute = name.rpartition(".")
            del sys.modules[name]
            delattr(sys.modules[parent_name], attribute)


@contextmanager
def _replace_attribute(module: ModuleType, name: str, value: object) -> Iterator[None]:
    original = getattr(module, name)
    setattr(module, name, value)
    try:
        yield
    finally:
        setattr(module, name, original)


def _return_undecorated(fn: object = None, *_: object, **__: object) -> object:
    return _return_undecorated if fn is None else fn
