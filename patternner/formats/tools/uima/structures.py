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
    id: int
    type: str
    features: dict[str, Any]

    @property
    def short_name(self) -> str:
        return self.type.rpartition(".")[2]


class Cas(NamedTuple):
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
    """`views` has the members of each, by its sofa's id."""
    sofas = [one for one in structures if one.type == SOFA]
    sofas = [one for one in sofas if isinstance(one.features.get("sofaString"), str)]
    if not sofas:
        raise ValueError("it holds no text")
    sofa = min(sofas, key=lambda one: one.features.get("sofaID") != "_InitialView")
    indexed = set(views.get(sofa.id, ()))
    members = [
        one
        for one in structures
        if (one.id in indexed if views else str(one.features.get("sofa")) == str(sofa.id))
    ]
    last_id = max(one.id for one in structures)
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
    """They stand in a list, or in an object under their ids."""
    items = value["%FEATURE_STRUCTURES"]
    return [{"%ID": int(key)} | items[key] for key in items] if isinstance(items, dict) else items


def from_json(value: Any) -> Cas:
    if (counting := (value.get("%HEADER") or {}).get("%OFFSET_ENCODING", "UTF-16")) != "UTF-16":
        raise ValueError(f"its offsets count {counting}, and not UTF-16")
    items = json_structures(value)
    strings = {
        one["%ID"]: one.get("%ELEMENTS") or []
        for one in items
        if one["%TYPE"] == "uima.cas.StringArray"
    }
    structures = [
        Structure(
            int(item["%ID"]),
            str(item["%TYPE"]),
            {
                key.lstrip("@#"): strings.get(given, given) if key.startswith("@") else given
                for key, given in item.items()
                if not key.startswith("%") and given is not None
            },
        )
        for item in items
    ]
    views = (value.get("%VIEWS") or {}).values()
    return cas_of(
        structures, {int(view["%SOFA"]): list(map(int, view.get("%MEMBERS", ()))) for view in views}
    )
