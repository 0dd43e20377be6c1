"""The command `patternner mine`, and its report of what was learned."""

import re
import shlex
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from click import Context

from patternner.cli import options
from patternner.cli.commands import Option
from patternner.cli.console import count, say, stages
from patternner.cli.inputs import (
    InputReader,
    stated_language,
    type_map,
    warn_of_idle_renames,
)
from patternner.cli.outcome import report_outcomes
from patternner.errors import PatternnerError
from patternner.files.addresses import locate
from patternner.files.resources import SAMPLE
from patternner.settings import Choices, Settings

if TYPE_CHECKING:
    from patternner.book.contents import Book
    from patternner.book.verdicts.entries import EntryVerdict
    from patternner.book.verdicts.rules import Verdict
    from patternner.document import Document
    from patternner.rulebook import RuleBook

_ENTRY = re.compile(r"^[^#\r\n]", re.MULTILINE)
_QUOTES = "quotes the corpus; --no-names learns without it"


def mine(
    context: Context,
    corpus: Annotated[
        list[options.Location] | None,
        options.locations("CORPUS", "Annotated or raw files, or folders."),
    ] = None,
    support: options.Support = Settings.support,
    confidence: options.Confidence = Settings.confidence,
    language: options.Language = None,
    pack: options.PackFolder = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="The book's folder.")] = None,
    seeds: options.SeedFiles = None,
    raw: Annotated[
        list[options.Location] | None,
        Option(
            "--raw",
            metavar="PATH",
            parser=locate,
            help="Raw text beside the corpus. May be repeated.",
        ),
    ] = None,
    first_mentions: Annotated[
        bool | None,
        Option(
            "--first-mentions/--all-mentions",
            help="Whether the corpus tags a name only the first time, or everywhere and to its "
            "end. By default, as detected.",
        ),
    ] = None,
    preset: options.Preset = Settings.preset,
    max_rules: options.MaxRules = None,
    max_length: options.MaxLength = None,
    grammars: options.Grammars = None,
    renames: options.Renames = None,
    lexicons: options.Lexicons = None,
    template: options.Template = None,
    cutoff: options.Cutoff = Settings.cutoff,
    no_names: options.NoNames = False,
    flat: options.Flat = False,
    given_tags: options.GivenTags = False,
    given_entities: Annotated[
        bool, Option("--given-entities", help="Learn only relations and events, not entities.")
    ] = False,
    paths: options.Paths = False,
    facts: options.Facts = None,
    joint: options.Joint = None,
    from_: options.From = None,
    encoding: options.Encoding = None,
    columns: options.Columns = None,
) -> None:
    """Learn a rule book from annotated text, or from raw text and a few names."""
    settings = settings_from(context)
    from patternner.book.folder.overwriting import replaceable_book
    from patternner.book.folder.saving import save_book
    from patternner.formats import refuse_overwriting
    from patternner.layers.gold import NO_ANNOTATION
    from patternner.learn import api as learning
    from patternner.learn.raw.seed_sources import seeds_from
    from patternner.learn.raw.seeds import NOT_AN_ENTITY
    from patternner.rulebook import RuleBook, warn_of
    from patternner.text.pack import pack_language

    language = language or pack_language(pack)
    if not corpus and (seeds or raw):
        corpus, raw = raw, None
        if not corpus:
            raise PatternnerError("name the raw text too: patternner mine TEXT --seeds FILE")
    if not corpus:
        say("No corpus was named, so this mines the sample: short English fiction, model-labelled.")
        corpus, language = [SAMPLE], language or "en"
    out = out or Path("mined_rules", _book_name(corpus[0]))
    refuse_overwriting(out, [*corpus, *(raw or ())])
    reader = InputReader(from_, encoding, columns, stated_language(language, None, grammars))
    with stages() as progress:
        progress("Reading the corpus")
        documents, texts = _read(
            reader, corpus, raw, seeds, has_knowledge=bool(lexicons or grammars)
        )
        known = reader.facts(facts)
        types = {entity.type for document in documents for entity in document.entities}
        types |= {event.type for document in documents for event in document.events}
        types |= {relation.type for document in documents for relation in document.relations}
        if not (types or (texts and (seeds or lexicons or grammars))):
            reader.summarise()
            raise PatternnerError(NO_ANNOTATION)
        language, _ = reader.settle_language([*texts, *documents])
        names = None
        if seeds or not documents:  # with neither, the word lists and the grammars are the seeds
            names = (
                reader.seeds(seeds, texts, language)
                if seeds
                else seeds_from(lexicons or (), grammars or (), texts, language)
            )
            types |= set(names.values()) - {NOT_AN_ENTITY}
        reader.summarise()
        if not grammars:  # whose types may be renamed too, and are known only later
            warn_of_idle_renames(settings.renames, reader.types | types)
        types = {settings.renames.get(name, name) for name in types}
        earlier = replaceable_book(out, language, types)
        if earlier and settings.names and not earlier.settings.names:
            say(f"The book in {out} has no names, so this one is mined with --no-names too.")
            settings = replace(settings, names=False)
        book = learning.mine(
            documents,
            language=language,
            pack=pack,
            seeds=names,
            raw=texts or None,
            first_mentions=first_mentions,
            lexicons=lexicons or (),
            grammars=grammars or (),
            facts=known,
            template=template,
            earlier=RuleBook(earlier) if earlier else None,
            progress=progress,
            **vars(settings),
        )
        if grammar := book.contents.grammar:
            warn_of_idle_renames(settings.renames, {*reader.types, *grammar.types})
        progress("Writing the book")
        # Also where the folder was empty, a book may have come and been reviewed meanwhile.
        saved = save_book(replace(book.contents, folder=out.resolve()), out)
    warn_of(saved.warnings)
    report_outcomes()
    _report(RuleBook(saved), out)
    if texts:
        say("The raw text's entities were guessed. For a better book, answer some questions:")
        given = [*corpus, *(raw or ()), *(a for path in seeds or () for a in ("--seeds", path))]
        given += ["--pack", pack] if pack else []
        say(f"  patternner suggest {shlex.join(map(str, [*given, '--model', out]))} --names 50")


def _read(
    reader: InputReader,
    corpus: list[Path],
    raw: list[Path] | None,
    seeds: list[Path] | None,
    *,
    has_knowledge: bool,
) -> tuple[list["Document"], list["Document"]]:
    """The annotated documents and the raw ones. `has_knowledge`: of word lists or a grammar."""
    from patternner.learn.api import NO_RAW_TEXT

    if seeds:
        documents, texts = reader.annotated_and_raw(corpus)
    else:
        documents, texts = list(reader.documents(corpus)), []
    if has_knowledge and not any(document.entities or document.events for document in documents):
        documents, texts = [], [*texts, *documents]
    texts += reader.documents(raw) if raw else ()
    if seeds and not texts:
        raise PatternnerError(NO_RAW_TEXT)
    return documents, texts


def settings_from(context: Context) -> Settings:
    """The settings that a command's options ask for. An option's parameter has the name of its
    field, except for the two flags that turn one off."""
    given = context.params
    chosen = {name: given[name] for name in Choices.__annotations__ if given.get(name) is not None}
    chosen["names"] = not given["no_names"]
    chosen["nested"] = not given.get("flat")
    chosen["renames"] = type_map(given["renames"])
    return Settings(**chosen)


def _book_name(corpus: Path) -> str:
    """The corpus and its parent folder, since half of all corpora are called `train`."""
    if corpus == SAMPLE:
        return "sample"
    if str(corpus) == "-":
        return "stdin"
    path = corpus.resolve()
    return "-".join(filter(None, (path.parent.name, path.name if path.is_dir() else path.stem)))


def _report(book: "RuleBook", out: Path) -> None:
    from patternner.book.folder.manifest import FACTS
    from patternner.rules.layers import ENTITIES, spec_of

    summary, settings = book.summary, book.contents.settings
    say(
        f"\nRead {count(summary.documents, 'document')}, {count(summary.sentences, 'sentence')} "
        f"and {count(summary.tokens, 'token')}, and learned from"
    )
    for layer, types in {ENTITIES: summary.entities, **summary.layers}.items():
        listed = ", ".join(f"{name} {number:,}" for name, number in Counter(types).most_common())
        if types:
            say(f"  {count(sum(types.values()), spec_of(layer).noun, layer)}: {listed}")
    if summary.entities_left_out:
        left_out = count(summary.entities_left_out, "more entity", "more entities")
        say(f"Did not learn from {left_out}: nested ones, or ones that cross another.")
    _report_rules(book.contents, out)
    _report_lists(book.contents)
    if facts := book.contents.facts:
        say(f"  {FACTS}: {count(len(facts), 'fact')} for paths, with the names that they relate")
    _report_verdicts(book.contents)
    if not any(rule.steps and rule.support is not None for rule in book.rules):
        say("No rule met the thresholds. Annotate more text, or lower --support or --conf.")
    if settings.columns:
        say(f"Its input must have the corpus's column {' and '.join(map(str, settings.columns))}.")
    say(f"\nNext:\n  patternner annotate --model {shlex.quote(str(out))} FILE")


def _report_rules(book: "Book", out: Path) -> None:
    from patternner.book.contents import CUES, NAMES, RULE_FILES

    summary, settings = book.summary, book.settings
    found = (
        f"Found {count(summary.rules_found, 'rule')} at support {settings.support} and confidence "
        f"{settings.confidence:g}"
    )
    if summary.rules_informative != summary.rules_found:
        found += f", of which {summary.rules_informative:,} were informative"
    lines = Counter(rule.file for rule in book.rules)
    # With no cues at all, a line that has no counts is a reviewer's rule.
    cues = sum(rule.support is None for rule in book.rules) if lines[CUES] else 0
    weights = sum(rule.weight_count for rule in book.rules)
    kept = count(len(book.rules) - cues, "rule")
    if cues:
        kept += f" and {count(cues, 'cue')}"
    if weights != len(book.rules):
        kept += f", with {count(weights, 'weight')},"
    say(f"{found}.\nKept {kept} in {out}:")
    for name in (name for name in RULE_FILES if (out / name).exists()):
        _report_file(name, lines[name], "line", "lines", _QUOTES if name == NAMES else "")


def _report_lists(book: "Book") -> None:
    from patternner.book.folder.list_files import split_lists
    from patternner.book.word_lists import NAME_LISTS
    from patternner.text.learned_lists import is_learned
    from patternner.text.pack import LISTS

    public, private = split_lists(book.lists)
    learned = sum(map(is_learned, public.values()))
    if public:
        say(f"and {count(len(public), 'word list')}, {learned:,} of them learned:")
        size = sum(len(_ENTRY.findall(text)) for text in public.values())
        _report_file(f"{LISTS}/", size, "entry", "entries", "")
    if private:
        _report_file(NAME_LISTS, private.count("\n") - 1, "entry", "entries", _QUOTES)


def _report_file(name: str, size: int, noun: str, plural: str, remark: str) -> None:
    say(f"  {name:16}{size:9,} {noun if size == 1 else plural:8} {remark if size else ''}".rstrip())


def _report_verdicts(book: "Book") -> None:
    verdicts: list[Verdict | EntryVerdict] = [
        *(verdict for key, verdict in book.verdicts.items() if key not in book.repaired),
        *book.entry_verdicts.values(),
    ]
    if tally := Counter(verdict.kind for verdict in verdicts):
        kinds = ", ".join(f"{kind} {number:,}" for kind, number in tally.most_common())
        say(f"Kept the earlier book's {count(len(verdicts), 'verdict')}: {kinds}.")
    if book.repaired:
        say(f"Pinned {count(len(book.repaired), 'rule')} so that the book's examples hold.")
    if absent := sorted({name for name, _ in book.entry_verdicts} - book.lists.keys()):
        say(f"This book has no list @{', @'.join(absent)}. The verdicts hold again if it returns.")
