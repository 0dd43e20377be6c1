"""A CAS as a list of feature structures, from XMI or JSON.

XMI is read without its type system, which users often do not have. So a feature's value is a
string, a list of strings, or a number that may be another structure's id.
"""

import re
from typing import Any, NamedTuple

XMI, CAS = "http://www.omg.org/XMI", "http:///uima/cas.ecore"
SOFA = "uima.cas.Sofa"
_DKPRO = "de.tudarmstadt.ukp.dkpro.core.api."
TOKEN, SENTENCE = f"{_DKPRO}segmentation.type.Token", f"{_DKPRO}segmentation.type.Sentence"


class Structure(NamedTuple):
    """A feature structure: an annotation, a text (a sofa), or any other object of a CAS."""

    id: int
    type: str
    features: dict[str, Any]


class Cas(NamedTuple):
    """The main text of a CAS, and the structures that belong to it."""

    text: str
    sofa: int
    """The id of the structure that holds the text."""
    members: list[Structure]
    """Those of that text's view."""
    last_id: int
    other_texts: int
    has_views: bool
    """Without any, every annotation of the text counts as a member."""


def cas_of(structures: list[Structure], views: dict[int, list[int]]) -> Cas:
    """`views` has the members of each view, by the id of its sofa."""
    sofas = [fs for fs in structures if fs.type == SOFA]
    sofas = [sofa for sofa in sofas if isinstance(sofa.features.get("sofaString"), str)]
    if not sofas:
        raise ValueError("it holds no text")
    sofa = min(sofas, key=lambda sofa: sofa.features.get("sofaID") != "_InitialView")
    if views:
        indexed = set(views.get(sofa.id, ()))
        members = [fs for fs in structures if fs.id in indexed]
    else:
        members = [fs for fs in structures if str(fs.features.get("sofa")) == str(sofa.id)]
    last_id = max(fs.id for fs in structures)
    return Cas(sofa.features["sofaString"], sofa.id, members, last_id, len(sofas) - 1, bool(views))


def from_xmi(root: Any) -> Cas:
    structures, views = [], {}
    for element in root.iterchildren("*"):
        features: dict[str, Any] = dict(element.attrib)
        if element.tag == f"{{{CAS}}}View":
            views[int(features["sofa"])] = list(map(int, features.get("members", "").split()))
            continue
        for child in element.iterchildren("*"):
            features.setdefault(child.tag, []).append(child.text or "")
        name = re.sub(r"\{http:///(.*)\.ecore\}", r"\1.", element.tag).replace("/", ".")
        structures.append(Structure(int(features.pop(f"{{{XMI}}}id", 0)), name, features))
    return cas_of(structures, views)


def json_structures(value: Any) -> list[dict[str, Any]]:
    """The feature structures of CAS JSON, which stand in a list or under their ids."""
    items = value["%FEATURE_STRUCTURES"]
    return [{"%ID": int(key)} | items[key] for key in items] if isinstance(items, dict) else items


def from_json(value: Any) -> Cas:
    if (counting := (value.get("%HEADER") or {}).get("%OFFSET_ENCODING", "UTF-16")) != "UTF-16":
        raise ValueError(f"its offsets count {counting}, and not UTF-16")
    items = json_structures(value)
    strings = {
        array["%ID"]: array.get("%ELEMENTS") or []
        for array in items
        if array["%TYPE"] == "uima.cas.StringArray"
    }
    structures = []
    for item in items:
        # A key that opens with @ is a reference, and one with % is no feature.
        features = {
            key.lstrip("@#"): strings.get(given, given) if key.startswith("@") else given
            for key, given in item.items()
            if not key.startswith("%") and given is not None
        }
        structures.append(Structure(int(item["%ID"]), str(item["%TYPE"]), features))
    views = (value.get("%VIEWS") or {}).values()
    members = {int(view["%SOFA"]): list(map(int, view.get("%MEMBERS", ()))) for view in views}
    return cas_of(structures, members)
