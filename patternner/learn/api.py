"""The public functions `mine` and `evaluate`, with the checks on what they are given."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from patternner.book.contents import Book
from patternner.book.verdicts.entries import lists_in_force
from patternner.book.verdicts.migration import refuse_stale_verdicts
from patternner.document import Document
from patternner.errors import PatternnerError
from patternner.files.reading import read_text
from patternner.formats import read
from patternner.formats.register import word_list_text
from patternner.formats.tables.facts import Facts, known_facts
from patternner.layers.findings import arguments_of, triggers_of, with_all_spans
from patternner.learn.corpus import MiningInputs
from patternner.learn.first_mentions import with_later_mentions
from patternner.learn.mine import mine_book
from patternner.learn.partial import complete_annotation
from patternner.learn.unannotated import without_unannotated_stretches
from patternner.rulebook import RuleBook, warn_of
from patternner.rules.grammar_files import declared_language, read_grammar
from patternner.rules.template import Template
from patternner.scoring import Report, compare
from patternner.settings import Choices, Progress, Settings, silently
from patternner.text.analysis import Analyser
from patternner.text.cells import has_words
from patternner.text.language import detect_language, language_code, language_warning
from patternner.text.pack import Pack, pack_language
from patternner.text.wordlists import pack_lists

if TYPE_CHECKING:
    from patternner.learn.raw.seeds import Seeds

CorpusSource = Iterable[Document] | Path | str
"""Documents, or the path of a file or folder of them."""
Method = Callable[[Sequence[Document], MiningInputs, Progress], Book]

NO_RAW_TEXT = (
    "seeds are for raw text, and all of this corpus is annotated. Add raw text, or give the names "
    "as a --lexicon."
)
_PACK_LEFT_OUT = "the earlier book had a language pack, and this one has none. Give --pack."
_HYPHEN = re.compile(r"\w[-‐‑]\w")
_HYPHENATED = 0.02
"""The share of spans with an end at a hyphen inside a word, above which such words are split."""


def mine(
    corpus: CorpusSource,
    *,
    language: str | None = None,
    pack: Path | str | None = None,
    seeds: "Seeds | None" = None,
    raw: CorpusSource | None = None,
    first_mentions: bool | None = None,
    lexicons: Iterable[Path | str] = (),
    grammars: Sequence[Path | str] = (),
    facts: Facts | None = None,
    template: Path | str | None = None,
    earlier: RuleBook | None = None,
    progress: Progress = silently,
    **settings: Unpack[Choices],
) -> RuleBook:
    """Learn a rule book from annotated documents.

    `settings` are the fields of `Settings`. `lexicons` are word lists, each named after its file.
    What `grammars` find is evidence, which the book weighs. The verdicts of an `earlier` book hold,
    and so does its lack of names.
    `pack` is the folder of a language pack from `build_pack`.
    Known `facts` turn `paths` on. A CRF++ `template` adds candidates over the corpus's columns.

    `raw` text is labelled from the corpus and from `seeds`, and then learned from too. With seeds
    and no `raw`, the corpus's documents that have no entity are the raw text. With neither seeds
    nor annotation, the word lists and the grammars are the seeds. `first_mentions` says whether
    the corpus tags a name only once; by default that is detected. Unless it is false, long
    stretches that nobody seems to have annotated are left out.
    """
    if earlier and not earlier.contents.settings.names:
        settings.setdefault("names", False)
    if facts is not None:
        settings["paths"] = True
    chosen, list_paths = Settings(**settings), list(map(Path, lexicons))
    language = language or pack_language(pack)
    documents, texts = _annotated_and_raw(corpus, raw, seeds, [*list_paths, *grammars], language)
    language = language_of([*texts, *documents], language, grammars)
    warn_of(filter(None, [language_warning([*texts, *documents], language)]))
    if texts:
        from patternner.learn.raw.training import settings_for_raw_text

        chosen = settings_for_raw_text(chosen, documents)
    known = known_facts(facts or (), language)
    if chosen.preset == "paper" and grammars:
        raise PatternnerError("--preset paper weighs no grammar. Give the grammar to `annotate`.")
    if chosen.split_hyphens is None and chosen.preset != "paper" and _cuts_at_hyphens(documents):
        chosen = replace(chosen, split_hyphens=True)
    chosen = _with_template(chosen, template, [*documents, *texts], language)
    analyser = Analyser(language, Pack.chosen(pack, language), chosen)
    if earlier and not pack and _had_users_pack(earlier.contents):
        warn_of([_PACK_LEFT_OUT])
    lists = pack_lists(language, analyser.pack.folder)
    lists |= _read_lexicons(list_paths, language, chosen)
    lists = lists_in_force(lists, earlier.contents.entry_verdicts if earlier else {})
    grammar = read_grammar(grammars, language, lists, pack=analyser.pack) if grammars else None
    warn_of(grammar.warnings if grammar else ())
    if chosen.renames:
        documents = [document.renamed(chosen.renames) for document in documents]
    names: dict[str, str] = {}
    if texts:
        from patternner.learn.raw.seed_sources import seeds_from
        from patternner.learn.raw.seeds import renamed_seeds, seeds_of

        if seeds is None and not documents:
            seeds = seeds_from(list_paths, grammars, texts, language)
        names = renamed_seeds(seeds_of(seeds, language), chosen.renames)
    if earlier:
        types = {entity.type for document in documents for entity in document.entities}
        refuse_stale_verdicts(earlier.contents, chosen, types | set(names.values()))
    method = _method_for(documents, chosen)
    pipeline = MiningInputs(
        analyser, replace(chosen, joint=False), lists, grammar, only_for=documents
    )

    def first_book(part: Sequence[Document]) -> Book:
        return method(part, pipeline, silently)

    documents = with_later_mentions(documents, language, first_mentions)
    if first_mentions is not False and chosen.preset != "paper":
        documents = without_unannotated_stretches(documents)
    documents = complete_annotation(documents, analyser.splitter, first_book, progress)
    if texts:
        from patternner.learn.raw.training import (
            first_book_settings,
            raw_passages,
            with_labelled_text,
        )

        to_label = [passage.document for passage in raw_passages(texts)]
        pipeline = replace(
            pipeline, settings=first_book_settings(pipeline.settings), only_for=to_label
        )
        labelling_book = partial(mine_book, inputs=pipeline, progress=silently)
        documents = with_labelled_text(
            documents, to_label, names, analyser, labelling_book, progress
        )
    earlier_book = earlier.contents if earlier else None
    inputs = MiningInputs(analyser, chosen, lists, grammar, earlier_book, known)
    book = RuleBook(method(documents, inputs, progress))
    if book.contents.examples:
        from patternner.repair.mending import honour_examples  # few books need it

        progress("Checking the examples")
        book = honour_examples(book, documents)
    return book


def evaluate(
    gold: CorpusSource,
    book: RuleBook,
    *,
    costs: str = "etape",
    nested: bool = False,
    given_entities: bool = False,
) -> Report:
    """Score what a book finds in the texts of `gold` against their annotation."""
    documents = documents_of(gold, book.language)
    found = book.predict(documents, given_entities=given_entities)
    return compare(documents, found, costs=costs, nested=nested)


def documents_of(corpus: CorpusSource, language: str | None) -> list[Document]:
    """Read a corpus if it is a path, and check its documents."""
    documents = list(
        read([corpus], language=language) if isinstance(corpus, Path | str) else corpus
    )
    if not documents:
        raise PatternnerError("this corpus has no documents.")
    for document in documents:
        _require_in_place(document)
    return documents


def _annotated_and_raw(
    corpus: CorpusSource,
    raw: CorpusSource | None,
    seeds: "Seeds | None",
    knowledge: Sequence[Path | str],
    language: str | None,
) -> tuple[list[Document], list[Document]]:
    """`knowledge` is the word lists and the grammars."""
    if raw is not None:
        corpus = corpus if isinstance(corpus, Path | str) else list(corpus)
        return documents_of(corpus, language) if corpus else [], documents_of(raw, language)
    documents = documents_of(corpus, language)
    annotated = [document for document in documents if document.entities or document.events]
    if seeds is None and (annotated or not knowledge):
        return documents, []
    texts = [document for document in documents if not (document.entities or document.events)]
    if not texts:
        raise PatternnerError(NO_RAW_TEXT)
    return annotated, texts


def language_of(
    documents: Sequence[Document], stated: str | None, grammars: Sequence[Path | str]
) -> str:
    """The code of the language that the user states, or the grammars declare, or the text is in."""
    stated = stated or declared_language(grammars)
    return language_code(stated) if stated else detect_language(documents)


def _had_users_pack(book: Book) -> bool:
    return bool(book.pack.files) and not Pack.of(book.language).files


def _method_for(documents: Sequence[Document], settings: Settings) -> Method:
    """The two special methods are loaded only if they are needed."""
    if settings.preset == "paper":
        from patternner.learn.paper.method import mine_as_published

        return mine_as_published
    if any(document.relations for document in documents):
        from patternner.learn.joint.method import mine_with_joint_search

        return mine_with_joint_search
    return mine_book


def _cuts_at_hyphens(documents: Iterable[Document]) -> bool:
    """Whether a corpus often marks a part of a word such as `drug-induced`."""
    cuts = spans = 0
    for document in map(with_all_spans, documents):
        for start, end, *_ in document.entities:
            before = _HYPHEN.fullmatch(document.text, start - 2, start + 1)
            cuts += bool(before or _HYPHEN.match(document.text, end - 1))
        spans += len(document.entities)
    return cuts > _HYPHENATED * spans


def _require_in_place(document: Document) -> None:
    """Files are checked as they are read, but a program may have made the document."""
    events, count = document.events, len(document.entities)
    for start, end, name, *_ in (*document.entities, *triggers_of(events), *arguments_of(events)):
        if not (0 <= start < end <= len(document.text) and name):
            raise PatternnerError(
                f"document {document.id!r} has {len(document.text)} characters, so it cannot "
                f"have a span of type {name!r} from {start} to {end}."
            )
    for name, head, tail, *_ in document.relations:
        if not (0 <= head < count and 0 <= tail < count):
            raise PatternnerError(
                f"document {document.id!r} has {count} entities, numbered from 0, so {name!r} "
                f"cannot relate {head} to {tail}."
            )


def _with_template(
    settings: Settings, path: Path | str | None, documents: Sequence[Document], language: str
) -> Settings:
    """The settings, with what a book must record of a CRF++ template."""
    if path is None:
        if settings.cutoff > 1 and not settings.features:
            raise PatternnerError("--cutoff thins out the features of a template. Give --template.")
        return settings
    if settings.preset == "paper":
        raise PatternnerError("--preset paper uses no template. Leave out one or the other.")
    template = Template.read(path)
    return replace(
        settings,
        features=tuple(map(str, template.features)),
        columns=template.columns_in(documents),
        given_tokens=language in ("zh", "ja") and any(map(has_words, documents)),
    )


def _read_lexicons(
    paths: Iterable[Path | str], language: str, settings: Settings
) -> dict[str, str]:
    lists: dict[str, str] = {}
    for path in map(Path, paths):
        if settings.preset == "paper":
            raise PatternnerError("--preset paper uses no word lists. Leave out one or the other.")
        if path.stem in lists:
            raise PatternnerError(f"two word lists would be named @{path.stem}. Rename {path}.")
        lists[path.stem] = word_list_text(path, read_text(path, None, language), language)
    return lists
