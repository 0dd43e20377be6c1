"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from patternner.cli.commands import Option, Positional
from patternner.files.addresses import locate

Location = Path
"""A local path or an address. It is parsed by `locate`, since `Path` would drop a slash."""


def locations(metavar: str, help: str) -> Any:
    """An argument of the type `Location`: a local path, or an address such as s3://bucket/key."""
    return Positional(metavar=metavar, help=help, parser=locate)


From = Annotated[
    str | None,
    Option("--from", metavar="FORMAT", help="The input's format, if not as recognised."),
]
Encoding = Annotated[
    str | None,
    Option("--encoding", metavar="NAME", help="The input's encoding, if not as recognised."),
]
Columns = Annotated[
    str | None,
    Option(
        "--columns",
        metavar="WHICH",
        help="The token's and the tag's, such as 1,4; or the name of a text column or a layer.",
    ),
]
Language = Annotated[
    str | None, Option("--lang", metavar="CODE", help="The language, such as en, fr, pt or zh.")
]
PackFolder = Annotated[
    Path | None, Option("--pack", metavar="DIR", help="A language pack from `patternner pack`.")
]
Model = Annotated[Path | None, Option("--model", metavar="DIR", help="A rule book.")]
Out = Annotated[
    Location | None,
    Option("--out", metavar="PATH", parser=locate, help="Write here, not to standard output."),
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
MinScore = Annotated[
    float, Option("--min-score", min=0, max=1, help="Leave out entities less probable than this.")
]

Support = Annotated[
    float, Option("--support", metavar="N", help="How often a rule must occur with its markers.")
]
Confidence = Annotated[
    float, Option("--conf", metavar="SHARE", help="How often a rule must be right, from 0 to 1.")
]
Preset = Annotated[
    str,
    Option(
        "--preset",
        metavar="NAME",
        help="cues: add many small cues, for more accuracy. rules: none, even for relations "
        "and events. paper: the published method, exactly.",
    ),
]
MaxLength = Annotated[
    int | None,
    Option("--max-length", metavar="N", help="Tests in a mined rule. [default: 5; paper: 4]"),
]
MaxRules = Annotated[
    int | None,
    Option(
        "--max-rules",
        metavar="N",
        help="Rules and cues in the book. List entries do not count. [default: by held-out text]",
    ),
]
Lexicons = Annotated[
    list[Path] | None,
    Option("--lexicon", metavar="FILE", help="A word list for rules to use. May be repeated."),
]
SeedFiles = Annotated[
    list[Path] | None,
    Option(
        "--seeds",
        metavar="FILE",
        help="For raw text: a name, a tab and a type on each line; or a word list, a register or "
        "a grammar. May be repeated.",
    ),
]
Template = Annotated[
    Path | None,
    Option("--template", metavar="FILE", help="A CRF++ template over the corpus's own columns."),
]
Cutoff = Annotated[
    int, Option("--cutoff", metavar="N", help="How often a template's feature must occur.")
]
NoNames = Annotated[
    bool,
    Option("--no-names", help="Put no name or number of the corpus in the rules or the lists."),
]
Flat = Annotated[bool, Option("--flat", help="Learn only the outermost entities.")]
Joint = Annotated[
    bool | None,
    Option(
        "--joint/--pipeline",
        help="Choose entities and relations together, or in turn. By default, by corpus size.",
    ),
]
GivenTags = Annotated[
    bool,
    Option("--given-tags", help="Use the input's own lemmas and parts of speech, now and later."),
]
Paths = Annotated[
    bool, Option("--paths", help="Learn from paths of relations, such as father . son => brother.")
]
Facts = Annotated[
    Location | None,
    Option(
        "--facts",
        metavar="FILE",
        parser=locate,
        help="Known facts for paths: head, relation, tail.",
    ),
]
Registers = Annotated[
    list[Location] | None,
    Option(
        "--register",
        metavar="FILE",
        parser=locate,
        help="Names with ids: TEI or a table. May be repeated.",
    ),
]
FactScore = Annotated[
    float | None,
    Option(
        "--fact-score",
        min=0,
        max=1,
        help="From this score on, paths may use a relation just found. [default: 0.5]",
    ),
]
Grammars = Annotated[
    list[Path] | None,
    Option(
        "--grammar",
        metavar="PATH",
        help="A grammar, or en or fr for one that ships. May be repeated.",
    ),
]
Renames = Annotated[
    list[str] | None,
    Option("--map", metavar="OLD=NEW", help="Rename a type; OLD= drops it. May be repeated."),
]

# For the commands that read and review a book.
BookUnderReview = Annotated[
    Path, Option("--model", metavar="DIR", help="The rule book under review.")
]
VerdictNote = Annotated[
    str | None, Option("--note", metavar="TEXT", help="Why, for later readers.")
]
Limit = Annotated[int | None, Option("--limit", metavar="N", min=1, help="Only the first N.")]
