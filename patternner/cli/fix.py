"""patternner fix"""

import sys
from typing import Annotated

from patternner.cli import options
from patternner.cli.commands import Option, Positional
from patternner.cli.console import count, print_lines, say
from patternner.cli.inputs import InputReader, open_book, type_map
from patternner.errors import PatternnerError
from patternner.files.terminal import safe_json


def fix(
    text: Annotated[
        str,
        Positional(
            metavar="TEXT",
            help="With all its tags, as in '<org>Ajax</org> won.'; - reads standard input.",
        ),
    ],
    model: options.BookUnderReview,
    corpus: Annotated[
        list[options.Location] | None, options.locations("CORPUS", "Text to try each repair on.")
    ] = None,
    apply: Annotated[
        bool, Option("--apply", help="Store the best repairs, and keep the passage as an example.")
    ] = False,
    picks: Annotated[
        list[int] | None,
        Option("--pick", metavar="N", help="With --apply: this repair, not the best. Repeatable."),
    ] = None,
    nested: Annotated[
        bool, Option("--nested", help="An entity with no tag inside it should have none.")
    ] = False,
    examples: Annotated[
        int, Option("--examples", metavar="N", min=0, help="Gains to quote, and as many losses.")
    ] = 2,
    note: options.VerdictNote = None,
    renames: Annotated[
        list[str] | None,
        Option(
            "--map", metavar="OLD=NEW", help="Give a type of the corpus the book's name for it."
        ),
    ] = None,
    as_json: options.AsJson = False,
    from_: options.From = None,
    encoding: options.Encoding = None,
    columns: options.Columns = None,
) -> None:
    """Propose repairs that make a book tag a passage as you have tagged it.

    Each has the least weight that works, and comes with what it gains and loses on the corpus.
    """
    from patternner.cli.reports.repairs import (
        proposal_lines,
        proposal_records,
        repair_lines,
        repair_record,
    )
    from patternner.repair.repairer import Repairer
    from patternner.review.verdicts import Review

    if (picks or note is not None) and not apply:
        raise PatternnerError("--pick and --note go with --apply.")
    book = open_book(model)
    reader = InputReader(from_, encoding, columns, book.language)
    texts = reader.documents(corpus) if corpus else ()
    names = {**book.settings.renames, **type_map(renames)}
    repairer = Repairer(book, (document.renamed(names) for document in texts))
    reader.summarise()
    annotated = {entity.type for document in repairer.corpus for entity in document.entities}
    if annotated and annotated.isdisjoint(repairer.types):
        raise PatternnerError(
            f"the corpus has none of the book's types, so it cannot judge a repair. Rename them, "
            f"as in --map {min(annotated)}={min(repairer.types)}."
        )
    correction = repairer.correction(sys.stdin.read() if text == "-" else text, nested=nested)
    proposals = repairer.propose(correction)
    if not apply:
        if as_json:
            print_lines(map(safe_json, proposal_records(proposals, book.contents)))
        else:
            print_lines(proposal_lines(proposals, book.contents, examples, judged=bool(corpus)))
        if not proposals:
            say("The book already tags this passage so. --apply keeps it as an example.")
        elif all(proposal.repairs for proposal in proposals):
            advice = "" if corpus else " Name a corpus to see what each gains and loses."
            say(f"--apply stores the first repair of each mistake, or that of --pick N.{advice}")
        return
    offered = [(proposal, repair) for proposal in proposals for repair in proposal.repairs]
    if unknown := [pick for pick in picks or () if not 0 < pick <= len(offered)]:
        raise PatternnerError(f"there is no repair {unknown[0]}. Leave out --apply to see them.")
    picked = [offered[pick - 1] for pick in picks or ()]
    chosen = [
        next((repair for of, repair in picked if of is proposal), proposal.repairs[0])
        for proposal in proposals
        if proposal.repairs
    ]
    review = Review(model)
    _, repairs, left = review.fix(correction, repairer, chosen=chosen, note=note)
    if left:
        print_lines(proposal_lines(left, book.contents, 0, judged=False))
        say("error: no repair mends the whole passage, so nothing was stored.")
        raise SystemExit(1)
    if as_json:
        print_lines(safe_json(repair_record(repair, book.contents)) for repair in repairs)
    else:
        for repair in repairs:
            print_lines(repair_lines(repair, book.contents, examples, judged=bool(corpus)))
    place = review.book.contents.examples[correction.example.passage.text].place
    say(f"Stored {count(len(repairs), 'repair')}, and kept the passage as an example in {place}.")
