"""patternner evaluate"""

import shlex
import warnings
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from click import Context

from patternner.cli import options
from patternner.cli.commands import Option
from patternner.cli.console import say, stages
from patternner.cli.inputs import (
    InputReader,
    open_book,
    stated_language,
    warn_of_idle_renames,
)
from patternner.cli.mine import settings_from
from patternner.errors import PatternnerError
from patternner.files.addresses import locate
from patternner.settings import Settings

if TYPE_CHECKING:
    from patternner.cli.reports.mistakes import Offers
    from patternner.document import Document
    from patternner.review.mistakes.blame import Blame
    from patternner.rulebook import RuleBook
    from patternner.scoring import Report


def evaluate(
    context: Context,
    gold: Annotated[
        list[options.Location], options.locations("GOLD", "Annotated files or folders.")
    ],
    model: options.Model = None,
    predicted: Annotated[
        options.Location | None,
        Option(metavar="PATH", parser=locate, help="Score this annotation."),
    ] = None,
    folds: Annotated[
        int | None,
        Option(metavar="N", help="Cross-validate by document, with the options of mine."),
    ] = None,
    grammars: options.Grammars = None,
    renames: options.Renames = None,
    as_json: options.AsJson = False,
    nested: Annotated[bool, Option("--nested", help="Score inner entities too.")] = False,
    errors: Annotated[
        bool, Option("--errors", help="List mistakes by rule, repairs and doubtful annotation.")
    ] = False,
    repairs: Annotated[
        int, Option(metavar="N", min=0, help="How many --errors offers. With 0 it is quicker.")
    ] = 3,
    given_entities: Annotated[
        bool,
        Option("--given-entities", help="Keep the gold entities, and score what links them."),
    ] = False,
    baseline: Annotated[
        options.Location | None,
        Option(
            metavar="TRAIN",
            parser=locate,
            help="Also score a hidden Markov model learned from this corpus.",
        ),
    ] = None,
    costs: Annotated[
        str, Option(metavar="NAME", help="Of slot errors: etape or ester2.")
    ] = "etape",
    min_score: options.MinScore = 0.0,
    language: options.Language = None,
    pack: options.PackFolder = None,
    support: options.Support = Settings.support,
    confidence: options.Confidence = Settings.confidence,
    preset: options.Preset = Settings.preset,
    max_rules: options.MaxRules = None,
    max_length: options.MaxLength = None,
    lexicons: options.Lexicons = None,
    template: options.Template = None,
    cutoff: options.Cutoff = Settings.cutoff,
    no_names: options.NoNames = False,
    given_tags: options.GivenTags = False,
    paths: options.Paths = False,
    facts: options.Facts = None,
    fact_score: options.FactScore = None,
    joint: options.Joint = None,
    from_: options.From = None,
    encoding: options.Encoding = None,
    columns: options.Columns = None,
) -> None:
    """Score a rule book, a grammar or any annotation against annotated text.

    With none of them named, this scores the book that ships for the language. With --grammar and
    either --model or --folds, it sets the grammar, the mined rules and their hybrid side by side.
    """
    from patternner.cli.reports.scores import print_coupling, print_report
    from patternner.scoring import compare
    from patternner.text.pack import pack_language

    is_coupled = bool(grammars and (model or folds is not None))
    faults = {
        "give only one of --model DIR, --predicted PATH and --folds N.": (
            sum(source is not None for source in (model, predicted, folds)) > 1
        ),
        "--predicted scores a finished annotation. Leave out --grammar.": predicted and grammars,
        "--errors blames the rules of one book or grammar. Name only that.": (
            errors and (predicted or folds is not None or is_coupled)
        ),
        "--given-entities runs one book or grammar, or --folds. Leave out --predicted, "
        "--baseline and a second system.": given_entities and (predicted or baseline or is_coupled),
        "--predicted scores a finished annotation, so facts change nothing.": (
            predicted and (facts or fact_score is not None)
        ),
        "give only one of --baseline and --errors.": baseline and errors,
    }
    if fault := next(filter(faults.get, faults), None):
        raise PatternnerError(fault)
    settings = settings_from(context)
    types = settings.renames
    without_folds = Settings(
        renames=types, given_entities=given_entities, fact_score=settings.fact_score
    )
    if folds is None and (lexicons or template or pack or settings != without_folds):
        raise PatternnerError("the options of mine have a meaning here only with --folds.")
    compare([], [], costs=costs)  # a misspelt name should not wait for the folds
    language = stated_language(language or pack_language(pack), model, grammars)
    book = open_book(model, language, grammars, types) if model else None
    reader = InputReader(from_, encoding, columns, book.language if book else language)
    documents = list(reader.documents(gold))
    _require_annotation(documents, given_entities=given_entities)
    _warn_of_doubtful_gold(documents)
    training = list(reader.documents([baseline])) if baseline else None
    known, coupled = reader.facts(facts), None
    if predicted:
        documents, found = _read_predictions(documents, predicted, reader, types)
    elif folds is not None:
        from patternner.coupling import couple_by_folds
        from patternner.learn.folds import held_out_predictions

        mining: dict[str, Any] = vars(settings) | {"lexicons": lexicons or ()}
        mining |= {"template": template, "facts": known, "pack": pack}
        mining["language"], _ = reader.settle_language(documents)
        with stages() as progress:
            mining["progress"] = progress
            if grammars:
                coupled = couple_by_folds(documents, folds, grammars, **mining)
            else:
                documents, found = held_out_predictions(documents, folds, **mining)
    else:
        book = book or open_book(None, reader.settle_language(documents)[0], grammars, types)
        book = book.with_facts(known, fact_score=fact_score)
        if is_coupled:
            from patternner.coupling import couple

            coupled = couple(documents, book)
        else:
            documents = [document.renamed(types) for document in documents]
            book = book.for_given_entities() if given_entities else book
            found = book.predict(documents, given_entities=given_entities)
    reader.summarise()
    if book or not grammars:  # the folds read their grammars themselves
        warn_of_idle_renames(types, reader.types | (book.named_types if book else set()))
    documents, systems = (coupled.gold, coupled.found) if coupled else (documents, {"": found})
    for name, predictions in systems.items():
        systems[name] = [document.above(min_score) for document in predictions]
    score = partial(compare, documents, costs=costs, nested=nested)
    reports = {name: score(predictions) for name, predictions in systems.items()}
    _warn_of_foreign_types(reports.values())
    if errors and book:
        from patternner.cli.reports.mistakes import print_mistakes
        from patternner.review.mistakes.blame import blame
        from patternner.review.mistakes.inconsistencies import inconsistencies

        how = {"nested": nested, "given_entities": given_entities}
        blames = blame(documents, systems[""], book.explainer, min_score, **how)
        doubts, verdicts = inconsistencies(documents), book.without_entries.verdicts
        offers = None
        if repairs and model and not (given_entities or min_score):
            offers = _offers(context, book, documents, blames)
        print_mistakes(reports[""], blames, doubts, verdicts, offers, as_json=as_json)
        return
    hmm = None
    if training is not None:
        from patternner.baseline import HiddenMarkovBaseline

        language = book.language if book else reader.settle_language(documents)[0]
        tagger = HiddenMarkovBaseline([document.renamed(types) for document in training], language)
        hmm = score(tagger.predict(documents))
    if coupled:
        print_coupling(reports, coupled.fillers(costs), hmm, nested=nested, as_json=as_json)
    else:
        print_report(reports[""], hmm, nested=nested, entities=not given_entities, as_json=as_json)


def _offers(
    context: Context, book: "RuleBook", gold: Sequence["Document"], blames: Sequence["Blame"]
) -> "Offers | None":
    """The repairs that gain most, with `fix` commands that read the corpus as this one did."""
    from patternner.cli.reports.repairs import offer_report
    from patternner.repair.repairer import Repairer
    from patternner.review.mistakes.offers import best_repairs

    given, mistakes = context.params, [m for group in blames for m in group.mistakes]
    if not (mistakes and book.annotator.plan.entities.has_weights):
        return None
    if not book.entity_types.isdisjoint(book.renames):
        say("No repairs are offered, since --map changes types of the book.")
        return None
    arguments = [*map(str, given["gold"]), "--model", str(given["model"])]
    arguments += (f"--map={renaming}" for renaming in given["renames"] or ())
    reading = ("from_", "encoding", "columns")
    arguments += (f"--{name.rstrip('_')}={given[name]}" for name in reading if given[name])
    arguments += ["--nested"] * given["nested"]
    offers = best_repairs(Repairer(book, gold), mistakes, given["repairs"], nested=given["nested"])
    return offer_report(offers, book.contents, [*arguments, "--apply"])


def _read_predictions(
    gold: Sequence["Document"], predicted: Path, reader: InputReader, types: Mapping[str, str]
) -> tuple[list["Document"], list["Document"]]:
    """The gold and the predictions of a file, paired, both with the new names of types."""
    from patternner.formats.columns import course
    from patternner.scoring import pair_documents

    found = list(InputReader(None, reader.encoding, None, reader.language).documents([predicted]))
    reader.types.update(entity.type for document in found for entity in document.entities)
    gold, found = pair_documents(gold, list(map(course.predictions, found)))
    return [d.renamed(types) for d in gold], [d.renamed(types) for d in found]


def _warn_of_doubtful_gold(gold: Sequence["Document"]) -> None:
    from patternner.learn.unannotated import describe, unannotated_stretches

    if automatic := sum(len(document.automatic) for document in gold):
        warnings.warn(
            f"patternner itself added {automatic:,} of the gold's tags. Unless someone has checked "
            "them, these scores are too high.",
            stacklevel=1,
        )
    if stretches := unannotated_stretches(gold):
        warnings.warn(
            f"{describe(stretches, gold)} What is found there counts as wrong, unless you mark it "
            "as unannotated.",
            stacklevel=1,
        )


def _require_annotation(gold: Sequence["Document"], *, given_entities: bool) -> None:
    has_entities = any(document.entities for document in gold)
    if not has_entities and not any(document.events for document in gold):
        cause = "the gold text has no entities or events"
    elif not has_entities and given_entities:
        cause = "the gold text has no entities for --given-entities"
    elif given_entities and not any(document.relations or document.events for document in gold):
        cause = (
            "the gold text has no relations or events, so --given-entities leaves nothing to score"
        )
    else:
        return
    raise PatternnerError(f"{cause}. `patternner check` shows how it is read.")


def _warn_of_foreign_types(reports: Iterable["Report"]) -> None:
    foreign, shared = dict[str, int](), False
    for report in (report for report in reports if report.overall.gold):
        foreign |= report.foreign_types
        shared |= any(counts.gold and counts.predicted for counts in report.by_type.values())
    if not foreign:
        return
    if not shared:
        say("warning: the two sides have no type name in common.")
    counts = ", ".join(f"{name} ({number:,})" for name, number in sorted(foreign.items()))
    dropping = shlex.quote(",".join(f"{name}=" for name in sorted(foreign)))
    say(
        f"warning: these types were found but the gold has none, so they count as errors: {counts}."
        f"\n  --map {dropping} leaves them out, and --map {min(foreign)}=NEW renames one."
    )
