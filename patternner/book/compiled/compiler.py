"""Compile a book and its grammars to a plan."""

from collections.abc import Mapping

from patternner.book.compiled.plan import Plan
from patternner.book.contents import RULE_FILES, Book
from patternner.book.verdicts.rules import ACCEPT, PIN
from patternner.files.serialisation import Deferred
from patternner.layers.entities.plan import EntityRules
from patternner.layers.plan import LayerRules
from patternner.layers.rule_set import RuleSet
from patternner.layers.signatures import Scope
from patternner.rules.grammar import Grammar
from patternner.rules.rule import Rule
from patternner.text.analysis import Analyser
from patternner.text.cells import require_read
from patternner.text.itemise import needs_tags
from patternner.text.lexicon import TableBuilder


class Compiler:
    """Makes a book's plan. That has only the sums of the rules' weights, so explanations look up
    the rules themselves here."""

    def __init__(self, book: Book, unweighed: Grammar | None, renames: Mapping[str, str]) -> None:
        self._book, self.analyser = book, Analyser(book.language, book.pack, book.settings)
        rule_set = RuleSet(
            language=book.language,
            tokeniser=self.analyser.splitter.tokeniser,
            summary=book.summary,
            rules=book.rules,
            reviewed=_reviewed_rules(book),
            lists=book.lists,
            classes=book.classes,
            grammar=book.grammar,
            unweighed=unweighed,
            mined_renames=book.settings.renames,
            renames=renames,
        )
        self.lists = book.lists
        self.entities, self.layers = EntityRules(rule_set), LayerRules(rule_set)

    def plan(self) -> Plan:
        builder, settings = TableBuilder(), self._book.settings
        vocabularies = [*self.entities.vocabularies, *self.layers.vocabularies]
        wants_tags = bool(self.layers.joint) or any(map(needs_tags, vocabularies))
        tagger = self.analyser.tagger if wants_tags and not settings.given_tags else None
        entities = self.entities.plan(builder, tagger)
        layers = self.layers.plan(builder, self._scopes())
        tables = builder.finish(self._book.classes, self._book.lists)
        require_read(tables.items, settings)
        return Plan(
            tables,
            Deferred.of(entities),
            Deferred.of(layers),
            bool(layers.present),
            layers.has_paths,
        )

    def _scopes(self) -> dict[str, Scope]:
        if not self.layers.present:
            return {}
        from patternner.layers.table import layer_called  # a book of entities starts without it

        scopes = {name: layer_called(name).scope(self.layers) for name in self.layers.present}
        return {name: scope for name, scope in scopes.items() if scope}


def _reviewed_rules(book: Book) -> list[Rule]:
    """As in `RuleSet.reviewed`. Accepting a rule that was mined does not make it the reviewer's."""
    verdicts = [verdict for verdict in book.verdicts.values() if verdict.rule.spec.in_frames]
    if not verdicts:
        return []
    mined = {
        (rule.steps, rule.marks)
        for rule in book.rules
        if rule.spec.in_frames and rule.support != 0 and rule.file.endswith(RULE_FILES)
    }
    return [
        rule
        for kind, rule, *_ in verdicts
        if kind == PIN or (kind == ACCEPT and (rule.steps, rule.marks) not in mined)
    ]
