"""Tell which of a fixed set of categories a prompt asks for, with a base's own text encoder."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn.functional import cross_entropy, normalize

from collab_control import Base
from gimdiff.generation.categories import embed_texts

# The logistic regression's gain on unit vectors, its weight decay, and its L-BFGS steps.
GAIN, DECAY, STEPS = 20.0, 1e-3, 40
# Its cost is the number of texts times that of classes. Beyond this, the nearest mean decides.
MAX_LOGITS = 2**24


@dataclass(frozen=True)
class PromptClassifier:
    """Each class has a row of (K, D) `weights`, and of the unit `means` of its embeddings."""

    weights: Tensor
    means: Tensor

    @classmethod
    def fit(cls, base: Base, classes: Sequence[Sequence[str]]) -> PromptClassifier:
        """`classes` has some texts for each."""
        points = torch.from_numpy(embed_texts([text for texts in classes for text in texts], base))
        sizes = [len(texts) for texts in classes]
        means = normalize(torch.stack([own.mean(dim=0) for own in points.split(sizes)]))
        if len(points) * len(means) > MAX_LOGITS:
            return cls(means, means)
        labels = torch.repeat_interleave(torch.tensor(sizes))
        weights = torch.zeros_like(means, requires_grad=True)
        optimiser = torch.optim.LBFGS([weights], max_iter=STEPS, line_search_fn="strong_wolfe")

        def compute_loss() -> Tensor:
            optimiser.zero_grad()
            value = cross_entropy(GAIN * points @ weights.T, labels)
            value = value + DECAY * weights.square().sum()
            value.backward()
            return value.detach()

        optimiser.step(compute_loss)
        return cls(weights.detach(), means)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> PromptClassifier:
        return cls(**{name: tensor.float() for name, tensor in load_file(path).items()})

    def rank_classes(self, text: str, base: Base) -> tuple[list[int], float]:
        """The classes from the likeliest down, and the text's cosine to the first one's mean."""
        (embedding,) = torch.from_numpy(embed_texts([text], base))
        order = (self.weights @ embedding).argsort(descending=True, stable=True)
        return order.tolist(), float(self.means[order[0]] @ embedding)
