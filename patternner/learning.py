"""Mining a rule book, and measuring how good it is."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from patternner.document import Document, Span, Tokens
from patternner.errors import PatternnerError
from patternner.files import read_text
from patternner.formats import read
from patternner.formats.facts import Facts, known_facts
from patternner.model.book import Book
from patternner.rulebook import RuleBook, warn_of
from patternner.rules.grammar_files import read_grammar
from patternner.rules.template import Template
from patternner.scoring import Report, compare
from patternner.settings import Choices, Progress, Settings
from patternner.tasks.frames.gold import arguments_of, triggers_of
from patternner.tasks.learning.corpus import cuts_at_hyphens
from patternner.tasks.learning.mine_book import mine_book
from patternner.tasks.learning.partial import completed
from patternner.text.analysis import Analyser
from patternner.text.cells import has_words
from patternner.text.language import detect_language, language_code
from patternner.text.wordlists import pack_lists

Corpus = Iterable[Document] | Path | str
"""Documents, or the path of a file or folder of them."""


def mine(
    corpus: Corpus,
    *,
    language: str | None = None,
    lexicons: Iterable[Path | str] = (),
    grammars: Sequence[Path | str] = (),
    facts: Facts | None = None,
    template: Path | str | None = None,
    earlier: RuleBook | None = None,
    progress: Progress = lambda stage: None,
    **settings: Unpack[Choices],
) -> RuleBook:
    """Learn a rule book from annotated documents.

    `settings` are the fields of `Settings`. `lexicons` are word lists, each named after its file.
    What `grammars` find is evidence, which the book weighs. The verdicts of an `earlier` book hold.
    Known `facts` turn `paths` on. A CRF++ `template` adds candidates over the corpus's columns.
    """
    if facts is not None:
        settings["paths"] = True
    chosen, documents = Settings(**settings), _documents(corpus, language)
    language = language_code(language) if language else detect_language(documents)
    known = known_facts(facts or (), language)
    if chosen.preset == "paper" and grammars:
        raise PatternnerError("--preset paper weighs no grammar. Give the grammar to `annotate`.")
    if chosen.split_hyphens is None and chosen.preset != "paper" and cuts_at_hyphens(documents):
        chosen = replace(chosen, split_hyphens=True)
    chosen = _with_template(chosen, template, documents, language)
    analyser = Analyser(language, settings=chosen)
    lists = pack_lists(analyser.pack, language) | _read_lexicons(lexicons, language, chosen)
    grammar = read_grammar(grammars, language, lists) if grammars else None
    warn_of(grammar.warnings if grammar else ())
    documents = (
        [document.renamed(chosen.renames) for document in documents]
        if chosen.renames
        else documents
    )
    documents = completed(
        documents,
        analyser.splitter,
        lambda own: mine_book(
            own, analyser, replace(chosen, joint=False), lists, grammar, lambda stage: None, None
        ),
        progress,
    )
    return RuleBook(
        mine_book(
            documents,
            analyser,
            chosen,
            lists,
            grammar,
            progress,
            earlier.contents if earlier else None,
            known,
        )
    )


def evaluate(
    gold: Corpus,
    book: RuleBook,
    *,
    costs: str = "etape",
    nested: bool = False,
    given_entities: bool = False,
) -> Report:
    """Score what a book finds in the texts of `gold` against their annotation."""
    documents = _documents(gold, book.language)
    found = book.predict(documents, given_entities=given_entities)
    return compare(documents, found, costs=costs, nested=nested)


def held_out_predictions(
    corpus: Corpus, folds: int, **options: Any
) -> tuple[list[Document], list[Document]]:
    """Cross-validation: the gold documents, and each as annotated by a book that was mined from
    the other folds. `options` go to `mine`. Pass the result to `compare`.

    A document is never shared between folds, unless there are fewer documents than folds; each
    is then cut into runs of sentences.
    """
    return cross_validate(corpus, folds, **options)[:2]


def cross_validate(
    corpus: Corpus, folds: int, *, progress: Progress = lambda stage: None, **options: Any
) -> tuple[list[Document], list[Document], list[Book]]:
    """As `held_out_predictions`, with the book of each fold."""
    from sklearn.model_selection import KFold

    documents = _documents(corpus, options.get("language"))
    if options.get("facts") is not None:  # once, since they may come as an iterator
        options["facts"] = known_facts(options["facts"], options.get("language"))
    language = options["language"] = language_code(
        options.get("language") or detect_language(documents)
    )
    if len(documents) < folds and any(d.relations or d.events for d in documents):
        raise PatternnerError(
            f"relations and events are cross-validated by whole documents, and there are only "
            f"{len(documents)}. Give fewer --folds, or split the documents."
        )
    if len(documents) < folds:
        progress(f"Fewer documents than folds: cutting each into {folds} runs of sentences")
        split = Analyser(language).splitter.with_tokens(documents)
        documents = [
            part
            for document, own in zip(documents, split, strict=True)
            for part in _parts(document, own.tokens, folds)
        ]
    if not 2 <= folds <= len(documents):
        raise PatternnerError("--folds must be at least 2, and at most the number of sentences.")
    predicted, books = list(documents), []
    for fold, (train, test) in enumerate(
        KFold(folds, shuffle=True, random_state=0).split(documents), 1
    ):
        progress(f"Fold {fold} of {folds}")
        book = mine([documents[i] for i in train], **options)
        books.append(book.contents)
        held = [documents[i].renamed(book.contents.settings.renames) for i in test]
        found = book.predict(held, given_entities=book.contents.settings.given_entities)
        for i, document in zip(test, found, strict=True):
            predicted[i] = document
    return (
        [document.renamed(book.contents.settings.renames) for document in documents],
        predicted,
        books,
    )


def _documents(corpus: Corpus, language: str | None) -> list[Document]:
    documents = list(
        read([corpus], language=language) if isinstance(corpus, Path | str) else corpus
    )
    if not documents:
        raise PatternnerError("this corpus has no documents.")
    for document in documents:
        _require_in_place(document)
    return documents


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
        lists[path.stem] = read_text(path, None, language)
    return lists


def _parts(document: Document, split: Tokens | None, count: int) -> Iterator[Document]:
    """Cut a document between the sentences of `split`. The parts do not keep those tokens, which
    were fitted to the gold entities and would help in finding them."""
    assert split is not None
    assert split.sentences is not None
    total = len(split.sentences)
    cuts = np.unique(np.linspace(0, total, min(count, total) + 1).astype(int))[1:-1]
    for start, end in pairwise(
        [0, *split.starts[split.sentences[cuts]].tolist(), len(document.text)]
    ):
        entities = (
            entity._replace(start=entity.start - start, end=min(entity.end, end) - start)
            for entity in document.entities
            if start <= entity.start < end
        )
        tokens = document.tokens and _tokens_between(document.tokens, start, end)
        text = document.text[start:end]
        passages = (
            Span(max(first, start) - start, min(last, end) - start)
            for first, last in document.unannotated_passages
            if first < end and start < last
        )
        yield Document(
            text,
            tuple(entities),
            f"{document.id}@{start}",
            tokens=tokens,
            unannotated_passages=tuple(passages),
            unannotated_types=document.unannotated_types,
        )


def _tokens_between(tokens: Tokens, start: int, end: int) -> Tokens:
    first, last = np.searchsorted(tokens.starts, (start, end)).tolist()
    sentences = tokens.sentences
    if sentences is not None:
        sentences = sentences[(first <= sentences) & (sentences < last)] - first
    ends = np.minimum(tokens.ends[first:last], end)
    lemmas, tags = (own and own[first:last] for own in (tokens.lemmas, tokens.tags))
    cells = {column: own[first:last] for column, own in tokens.cells.items()}
    starts = tokens.starts[first:last] - start
    return Tokens(starts, ends - start, sentences, lemmas, tags, {}, tokens.column, cells)
