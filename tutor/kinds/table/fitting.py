"""Fit the models, and keep what the lesson and its pictures need as plain data. scikit-learn is slow to import."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations
from typing import Any

import numpy as np

from tutor.algebra.figures import magnitude
from tutor.kinds.spec import refuse
from tutor.kinds.table.reading import Data
from tutor.kinds.table.schema import Table

BINS = 14
MAX_DOTS = 300
# A column is scaled until its largest value is about 2 to this power.
SCALED_BITS = 60


@dataclass(frozen=True)
class Report:
    """How one model did. All but `training_accuracy` is on the held-out rows."""

    name: str
    training_accuracy: float
    # TP, FN, FP, TN.
    counts: list[int]
    area: float
    curve: list[list[float]]


@dataclass(frozen=True)
class Scale:
    """How columns are given to scikit-learn, which works in float32 and takes values within 1e-7 to be equal."""

    origins: np.ndarray
    factors: np.ndarray

    @classmethod
    def of(cls, features: np.ndarray) -> "Scale":
        # Scaling by a power of two is exact, so it changes no other cut. Shifting is not, and is done only at need.
        lows = features.min(axis=0)
        merges = [len(np.unique(column.astype(np.float32))) < len(np.unique(column)) for column in features.T]
        origins = np.where(merges & (np.ptp(features, axis=0) < np.abs(lows)), lows, 0)
        _, exponents = np.frexp(np.abs(features - origins).max(axis=0))
        return cls(origins, np.ldexp(1.0, np.minimum(SCALED_BITS - exponents, 1000)))

    def apply(self, features: np.ndarray) -> np.ndarray:
        scaled: np.ndarray = (features - self.origins) * self.factors
        return scaled

    def undo(self, value: float, column: int) -> float:
        return float(value / self.factors[column] + self.origins[column])


@dataclass
class Fit:
    spec: Table
    data: Data
    seed: int

    def __post_init__(self) -> None:
        from sklearn.model_selection import train_test_split

        labels = self.data.is_positive
        held_out = math.ceil(Fraction(repr(self.spec.hold_out)) * len(labels))
        self.rows, test_rows, self.y, self.test_y = train_test_split(
            self.data.features, labels, test_size=held_out, stratify=labels, random_state=self.seed
        )
        self.scale = Scale.of(self.data.features)
        self.x, self.test_x = self.scale.apply(self.rows), self.scale.apply(test_rows)
        self.tree = self._tree(self.x)
        if self.tree.tree_.node_count == 1 or len(set(self.test_y)) == 1:
            raise refuse("These rows are too few or too much alike to fit a tree to and test it.", "file")

    def _tree(self, x: np.ndarray) -> Any:
        from sklearn.tree import DecisionTreeClassifier

        return DecisionTreeClassifier(criterion="entropy", max_depth=self.spec.depth, random_state=self.seed).fit(
            x, self.y
        )

    def reports(self) -> list[Report]:
        from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier

        ensemble = RandomForestClassifier if self.spec.ensemble == "forest" else GradientBoostingClassifier
        many = ensemble(n_estimators=self.spec.trees, random_state=self.seed).fit(self.x, self.y)
        return [
            self._report("tree", self.tree),
            self._report("forest" if self.spec.ensemble == "forest" else "ensemble", many),
        ]

    def _report(self, name: str, model: Any) -> Report:
        from sklearn.metrics import auc, confusion_matrix, roc_curve

        counts = confusion_matrix(self.test_y, model.predict(self.test_x), labels=[True, False])
        across, up, _ = roc_curve(self.test_y, model.predict_proba(self.test_x)[:, 1])
        curve = np.round([across, up], 4).tolist()
        return Report(name, float(model.score(self.x, self.y)), counts.ravel().tolist(), float(auc(across, up)), curve)

    def counts(self, node: int) -> list[int]:
        """The training rows of each class that reach a node of the tree, positives first."""
        tree = self.tree.tree_
        return [round(share * tree.n_node_samples[node]) for share in tree.value[node, 0, ::-1]]

    def question(self, node: int) -> str:
        column = self.tree.tree_.feature[node]
        cut = self.scale.undo(self.tree.tree_.threshold[node], column)
        # Digits that the whole column shares tell nothing apart.
        shared = max(magnitude(cut) - magnitude(float(np.ptp(self.rows[:, column]))) - 1, 0) if cut else 0
        return f"{self.data.names[column]} ≤ {cut:.{5 + shared}g}"

    def drawn(self, node: int = 0, branch: str = "") -> dict[str, Any]:
        tree, (positives, negatives) = self.tree.tree_, self.counts(node)
        children = {"yes": tree.children_left[node], "no": tree.children_right[node]} if tree.feature[node] >= 0 else {}
        return {
            "branch": branch,
            "title": f"{self.question(node)}?" if children else self.data.classes[positives <= negatives][:20],
            "note": f"{positives} : {negatives}",
            "cell": "",
            "children": [self.drawn(child, answer) for answer, child in children.items()],
        }

    def histograms(self) -> list[dict[str, Any]]:
        """For each feature, its range and each class's counts."""
        found = []
        for column in self.data.features.T:
            edges = np.histogram_bin_edges(column, BINS)
            counts = [np.histogram(column[self.data.is_positive == side], edges)[0].tolist() for side in (True, False)]
            found.append({"range": [float(edges[0]), float(edges[-1])], "counts": counts})
        return found

    def plane(self) -> list[int]:
        """By default, the two features that the tree leans on most."""
        if self.spec.plane:
            return [self.data.names.index(name) for name in self.spec.plane]
        return [int(n) for n in np.argsort(-self.tree.feature_importances_, kind="stable")[:2]]

    def cuts(self) -> dict[str, list[list[float]]]:
        """For every pair of features, the boxes of a tree that sees just those two."""
        ends = np.array([histogram["range"] for histogram in self.histograms()])
        return {
            f"{a},{b}": list(self._boxes(self._tree(self.x[:, [a, b]]).tree_, (a, b), 0, ends[[a, b]]))
            for a, b in combinations(range(len(ends)), 2)
        }

    def dots(self) -> list[list[float]]:
        """Some of the training rows, each ending in its class."""
        rows: list[list[float]] = np.column_stack([self.rows, self.y])[:MAX_DOTS].tolist()
        return rows

    def _boxes(self, tree: Any, columns: tuple[int, int], node: int, box: np.ndarray) -> Iterator[list[float]]:
        """Each leaf's lowest and highest values on both axes, and its share of positives."""
        axis = tree.feature[node]
        if axis < 0:
            yield [float(f"{value:.12g}") for value in (*box.ravel(), tree.value[node, 0, 1])]
            return
        below, above = box.copy(), box.copy()
        below[axis, 1] = above[axis, 0] = self.scale.undo(tree.threshold[node], columns[axis])
        yield from self._boxes(tree, columns, tree.children_left[node], below)
        yield from self._boxes(tree, columns, tree.children_right[node], above)
