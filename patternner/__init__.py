"""Learn readable extraction rules from annotated text."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from patternner.document import Argument as Argument
    from patternner.document import Document as Document
    from patternner.document import Entity as Entity
    from patternner.document import Event as Event
    from patternner.document import Relation as Relation
    from patternner.document import Span as Span
    from patternner.errors import InputError as InputError
    from patternner.errors import PatternnerError as PatternnerError
    from patternner.formats import read as read
    from patternner.formats import write as write
    from patternner.learn.api import evaluate as evaluate
    from patternner.learn.api import mine as mine
    from patternner.learn.folds import held_out_predictions as held_out_predictions
    from patternner.learn.raw.active import ActiveLearner as ActiveLearner
    from patternner.packs.building import build_pack as build_pack
    from patternner.repair.repairer import Repairer as Repairer
    from patternner.review.names import NameReview as NameReview
    from patternner.review.verdicts import Review as Review
    from patternner.rulebook import RuleBook as RuleBook
    from patternner.rulebook import load as load
    from patternner.rulebook import load_grammar as load_grammar
    from patternner.scoring import compare as compare
    from patternner.settings import Settings as Settings

# Imported on first use, so that `patternner --help` does not wait for NumPy.
_MODULES = {
    "document": ("Argument", "Document", "Entity", "Event", "Relation", "Span"),
    "errors": ("InputError", "PatternnerError"),
    "formats": ("read", "write"),
    "learn.folds": ("held_out_predictions",),
    "learn.api": ("evaluate", "mine"),
    "learn.raw.active": ("ActiveLearner",),
    "packs.building": ("build_pack",),
    "review.names": ("NameReview",),
    "repair.repairer": ("Repairer",),
    "review.verdicts": ("Review",),
    "rulebook": ("RuleBook", "load", "load_grammar"),
    "scoring": ("compare",),
    "settings": ("Settings",),
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}

# Type checkers go by the imports above. If they saw this, they would accept any name.
if not TYPE_CHECKING:
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'patternner' has no attribute {name!r}")
        return getattr(import_module(f"patternner.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return [*globals(), *_HOMES]
