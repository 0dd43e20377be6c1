"""Mining as a scikit-learn estimator."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from patternner.adapters.archive import unzip_book, zip_book
from patternner.document import Document, Entity
from patternner.learn.api import mine
from patternner.scoring import compare
from patternner.settings import Settings

Texts = Iterable[str | Document]
Annotations = Iterable[Iterable[Entity | tuple[int, int, str]]]
"""For each text, the start, end and type of each entity."""


@dataclass(kw_only=True, eq=False, repr=False)
class _Parameters:
    """scikit-learn reads an estimator's parameters from the signature of its `__init__`."""

    language: str | None = None
    support: int = Settings.support
    confidence: float = Settings.confidence
    preset: str = Settings.preset
    max_length: int | None = Settings.max_length
    max_rules: int | None = Settings.max_rules
    names: bool = Settings.names
    nested: bool = Settings.nested
    given_tags: bool = Settings.given_tags
    joint: bool | None = Settings.joint
    split_hyphens: bool | None = Settings.split_hyphens
    template: Path | str | None = None
    cutoff: int = Settings.cutoff
    renames: Mapping[str, str] | None = None
    lexicons: Sequence[Path | str] = ()
    grammars: Sequence[Path | str] = ()
    min_score: float = 0.0
    pack: Path | str | None = None


class EntityTagger(_Parameters, BaseEstimator):
    """A sample is a document. `X` holds annotated `Document`s, or texts whose entities are in `y`.

    The parameters are those of `patternner.mine`, and the `min_score` of a prediction. Once
    fitted, `book_` is the `RuleBook`.
    """

    def fit(self, X: Texts, y: Annotations | None = None) -> Self:
        # A grid made with NumPy holds NumPy's numbers, which book.toml cannot.
        options: dict[str, Any] = {
            name: value.item() if isinstance(value, np.generic) else value
            for name, value in self.get_params().items()
            if name != "min_score" and value is not None
        }
        self.book_ = mine(_with_entities(X, y), **options)
        return self

    def predict(self, X: Texts) -> np.ndarray:
        """A tuple of `Entity` for each text. Entities that a document came with are ignored."""
        found = self._predict(_documents(X))
        return np.fromiter((document.entities for document in found), object)

    def score(self, X: Texts, y: Annotations | None = None) -> float:
        """F1 from 0 to 1, for the exact span and type of outermost entities."""
        gold = [document.renamed(self.renames or {}) for document in _with_entities(X, y)]
        return compare(gold, self._predict(gold)).overall.f1

    def _predict(self, documents: list[Document]) -> list[Document]:
        check_is_fitted(self)
        return self.book_.predict(documents, min_score=self.min_score)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        return state | {"book_": zip_book(self.book_)} if "book_" in state else state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "book_" in state:
            self.book_ = unzip_book(state["book_"])


def _documents(texts: Texts) -> list[Document]:
    # Iterating over a table would give the names of its columns.
    if isinstance(texts, str) or getattr(texts, "ndim", 1) != 1:
        raise TypeError("X is a list, or one column, of strings or Documents.")
    documents = [Document(str(text)) if isinstance(text, str) else text for text in texts]
    for document in documents:
        if not isinstance(document, Document):
            raise TypeError(f"X holds strings or Documents, not {type(document).__name__}.")
    return documents


def _with_entities(texts: Texts, annotations: Annotations | None) -> list[Document]:
    """`X` and `y` as annotated documents."""
    documents = _documents(texts)
    if annotations is None:
        if not any(document.entities for document in documents):
            raise ValueError("X has no entities. Give annotated Documents, or the entities as y.")
        return documents
    entities = [tuple(Entity(*entity) for entity in marked) for marked in annotations]
    check_consistent_length(documents, entities)
    return [
        replace(document, entities=marked, relations=(), events=())
        for document, marked in zip(documents, entities, strict=True)
    ]
