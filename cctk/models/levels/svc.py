"""A linear support vector classifier, as arrays that safetensors can hold."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from cctk.models.base import Floats, Grades
from cctk.models.config import RunConfig


@dataclass(frozen=True)
class Svc:
    """Each class against the rest, with C = 1."""

    classes: NDArray[np.int64]
    weights: Floats
    """Features by classes."""
    biases: Floats

    @classmethod
    def fitted(cls, features: Any, truth: NDArray[Any], config: RunConfig) -> "Svc":
        classes = np.unique(truth).astype(np.int64)
        if len(classes) == 1:
            return cls(classes, np.zeros((features.shape[1], 1)), np.zeros(1))
        balance = "balanced" if config.class_weighting else None
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            svc = LinearSVC(C=1, class_weight=balance, random_state=config.seed % 2**32)
            svc.fit(features, truth.astype(np.int64))
        # Two classes share one boundary, and each gets half of it.
        sides = np.array([[-0.5, 0.5]]) if len(classes) == 2 else np.eye(len(classes))
        return cls(classes, svc.coef_.T @ sides, svc.intercept_ @ sides)

    @classmethod
    def from_tensors(cls, tensors: Mapping[str, Any], name: str) -> "Svc":
        return cls(*(tensors[f"{name}.{field.name}"] for field in fields(cls)))

    def tensors(self, name: str) -> dict[str, NDArray[Any]]:
        return {f"{name}.{key}": np.ascontiguousarray(array) for key, array in vars(self).items()}

    def margins(self, features: Any) -> Floats:
        return features @ self.weights + self.biases

    def predict(self, features: Any) -> NDArray[np.int64]:
        return self.classes[self.margins(features).argmax(axis=1)]

    def grade(self, features: Any, toxic_classes: tuple[int, ...]) -> Grades:
        """The probability is a sigmoid of the best toxic class's lead, and is not calibrated."""
        margins, toxic = self.margins(features), np.isin(self.classes, toxic_classes)
        lead = margins[:, toxic].max(axis=1) - margins[:, ~toxic].max(axis=1)
        return Grades(expit(lead), self.classes[margins.argmax(axis=1)])
