"""Parts of speech: those of Universal Dependencies, and TreeTagger's as the nearest of them."""

UNIVERSAL = (
    *("ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM"),
    *("PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"),
)
# The Penn Treebank's, as TreeTagger spells them. VB is "be", VH "have" and VD "do".
_ENGLISH = {
    "ADJ": "JJ JJR JJS",
    "ADP": "IN RP",
    "ADV": "RB RBR RBS WRB",
    "AUX": "MD " + " ".join(f"V{verb}{form}" for verb in "BHD" for form in ("", *"DGNPZ")),
    "CCONJ": "CC",
    "DET": "DT PDT WDT",
    "INTJ": "UH",
    "NOUN": "NN NNS",
    "NUM": "CD",
    "PART": "POS TO",
    "PRON": "EX PP PP$ PRP$ WP WP$",
    "PROPN": "NP NPS NNP NNPS",
    "PUNCT": "SENT , : ( ) `` '' \" .",
    "SCONJ": "IN/that",
    "SYM": "$ #",
    "VERB": "VV VVD VVG VVN VVP VVZ",
    "X": "FW LS",
}
# Achim Stein's, by what comes before the colon in tags such as VER:pres.
_FRENCH = {
    "ADP": "PRP",
    "CCONJ": "KON",
    "INTJ": "INT",
    "NOUN": "NOM",
    "PRON": "PRO",
    "PROPN": "NAM",
    "PUNCT": "PUN",
    "VERB": "VER",
    "X": "ABR",
}
_TREETAGGER = {tag: tag for tag in UNIVERSAL} | {
    tag: universal
    for tagset in (_ENGLISH, _FRENCH)
    for universal, tags in tagset.items()
    for tag in tags.split()
}
_FRENCH_COORDINATORS = {"et", "ou", "mais", "donc", "or", "ni", "car", "puis", "soit", "&"}


def universal(tag: str, lemma: str = "") -> str:
    """A TreeTagger tag in Universal Dependencies, or the empty string."""
    found = _TREETAGGER.get(tag) or _TREETAGGER.get(tag.partition(":")[0], "")
    # Where one tag covers two of ours, the lemma tells which.
    if tag == "KON" and lemma.lower() not in _FRENCH_COORDINATORS:
        return "SCONJ"
    if tag.startswith("VER") and lemma in ("être", "avoir"):
        return "AUX"
    if tag.startswith("VB") and lemma not in ("be", ""):  # older models have no VV
        return "VERB"
    return found
