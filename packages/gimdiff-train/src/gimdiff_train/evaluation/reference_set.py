"""What samples are compared with: the training objects, and objects that were held out."""

from typing import Any

import numpy as np

from gim_core import GimError, Mesh
from gimdiff_train.data.dataset import Dataset
from gimdiff_train.evaluation.features import Features, Gallery, compute_frechet_distance
from gimdiff_train.evaluation.generation import Sample, to_sample
from gimdiff_train.evaluation.mesh_quality import measure_open_boundary
from gimdiff_train.evaluation.novelty import Novelty
from gimdiff_train.evaluation.requests import Request
from gimdiff_train.progress import ProgressBar

DEBRIS_QUANTILE = 0.99


class Reference:
    """Real objects are meshed as samples are."""

    def __init__(self, dataset: Dataset, held_out: Dataset | None, features: Features) -> None:
        self.dataset, self.features, self.novelty = dataset, features, Novelty(dataset)
        self.sampled: list[np.ndarray] = []
        self.borders: list[float] = []
        self.training = self._build_gallery(dataset, dataset.training, trained=True)
        others = range(len(held_out)) if held_out else dataset.validation
        self.held_out = self._build_gallery(held_out or dataset, list(others), trained=False)
        self.real = Gallery(
            [*self.training.features, *self.held_out.features],
            self.training.categories + self.held_out.categories,
        )
        self.debris_border = float(np.quantile(self.borders, DEBRIS_QUANTILE))

    def judge_sample(self, request: Request, sample: Sample) -> dict[str, Any]:
        """Against held-out objects alone, only categories that they include can be judged."""
        galleries = {"right_kind": self.real, "right_kind_held_out": self.held_out}
        galleries = {
            name: each for name, each in galleries.items() if request.category in each.categories
        }
        if sample.mesh is None:
            return {"debris": True} | dict.fromkeys(galleries, False)
        if sample.image.resolution != (made := self.dataset.layout.resolution):
            raise GimError(
                f"the model has resolution {sample.image.resolution}, the dataset {made}"
            )
        self.sampled.append(feature := self.features(sample.mesh))
        return {
            "debris": measure_open_boundary(sample.mesh) > self.debris_border,
            "nearest_kind": self.real.find_nearest_category(feature),
            **{
                name: each.find_nearest_category(feature) == request.category
                for name, each in galleries.items()
            },
            **self.novelty(sample.image, sample.mesh),
        }

    def build_summary(self, requests: list[Request]) -> dict[str, float]:
        """With what real training objects score, of the categories that were asked for."""
        summary = {"debris_border": self.debris_border}
        hits: dict[str, list[bool]] = {}
        for feature, category in zip(self.training.features, self.training.categories, strict=True):
            if category in self.held_out.categories:
                hits.setdefault(category, []).append(
                    self.held_out.find_nearest_category(feature) == category
                )
        categories = [request.category for request in requests]
        if fractions := [np.mean(hits[name]) for name in categories if name in hits]:
            summary["right_kind_held_out_of_real"] = float(np.mean(fractions))
        sets = {"frechet": np.array(self.sampled), "frechet_of_real": self.training.features}
        return summary | {
            name: compute_frechet_distance(features, self.held_out.features)
            for name, features in sets.items()
            if min(len(features), len(self.held_out.features)) > 1
        }

    def _build_gallery(self, dataset: Dataset, objects: list[int], trained: bool) -> Gallery:
        features, categories = [], []
        for index in ProgressBar(objects, "real objects", disable=None):
            image = dataset[index]
            mesh: Mesh | None = to_sample(image).mesh
            if mesh is None:
                continue
            features.append(self.features(mesh))
            categories.append(dataset.categories[index])
            if trained:
                self.novelty.add(index, image, mesh)
                self.borders.append(measure_open_boundary(mesh))
        return Gallery(features, categories)
