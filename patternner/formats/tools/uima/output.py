"""Writing a CAS for each document, as XMI or JSON.

A document that came as one gets its new entities and relations added, on the layers that were read,
and everything else stays. Any other gets a new CAS, with tokens and sentences.
"""

from collections.abc import Iterable, Iterator
from itertools import count, islice
from pathlib import Path
from typing import Any, NamedTuple

import orjson
from lxml import builder, etree

from patternner.document import Document
from patternner.errors import InputError, PatternnerError
from patternner.formats.columns.tokenised import TokenisedDocument
from patternner.formats.folders import OutputFolder, output_folder
from patternner.formats.notes import Remark, describe_entity
from patternner.formats.originals import match_entities, match_originals
from patternner.formats.reporter import WriteReporter
from patternner.formats.tools.uima.reading import NAMED_ENTITIES, CasLayer, OriginalCas
from patternner.formats.tools.uima.structures import (
    CAS,
    SENTENCE,
    SOFA,
    TOKEN,
    XMI,
    Structure,
    json_structures,
)
from patternner.formats.tools.webanno import usual_relation_layer
from patternner.formats.unicode import Utf16
from patternner.formats.xml.markup import NOT_XML, parse_xml

_ANNOTATION = "uima.tcas.Annotation"
_TYPE_SYSTEM = "TypeSystem.xml"
_REFERENCES = ("sofa", "Governor", "Dependent")
_EMPTY_XMI = f"""<xmi:XMI xmlns:xmi="{XMI}" xmlns:cas="{CAS}" xmi:version="2.0">
<cas:NULL xmi:id="0"/>
</xmi:XMI>"""
_Types = dict[str, dict[str, str]]
"""Each type's features, with their ranges."""


class _CasChanges(NamedTuple):
    """What must be done to a CAS for it to hold a document's annotation."""

    added: list[Structure]
    renamed: dict[int, dict[str, str]]
    """By a structure's id, the feature that holds its type, and the new value."""


def dump_all(documents: Iterable[Document], remark: Remark, *, format: str) -> Iterator[bytes]:
    if len(first := list(islice(documents, 2))) > 1:
        raise PatternnerError(
            "a CAS holds one document. Give --out a folder, whose name has no suffix."
        )
    yield from (_dump(format, document, remark, {}) for document in first)


def write_folder(
    documents: Iterable[Document], out: Path, reporter: WriteReporter, *, format: str
) -> None:
    types: _Types = {}
    suffix = ".xmi" if format == "xmi" else ".json"
    with output_folder(out, reporter) as folder:
        for document in documents:
            with reporter.attempt(f"document {document.id!r}"):
                data = _dump(format, document, reporter.remark, types)
                folder.add_document(document, {suffix: data})
        if types and format == "xmi":
            _update_type_system(folder, types)


def _update_type_system(folder: OutputFolder, types: _Types) -> None:
    """Add the types to the folder's file. What it declares for earlier batches stays."""
    declared = _declared_in(folder.path / _TYPE_SYSTEM)
    merged = declared | {name: declared.get(name, {}) | types[name] for name in types}
    if folder.update(_TYPE_SYSTEM, _type_system(merged)):
        return
    missing = [name for name in types if name not in declared]
    missing += [
        f"{name}.{key}"
        for name, features in declared.items()
        for key in types.get(name, ())
        if key not in features
    ]
    folder.report_undeclared(_TYPE_SYSTEM, missing)


def _declared_in(path: Path) -> _Types:
    def text(element: Any, tag: str) -> str:
        return str(element.findtext(f"{{*}}{tag}", "")).strip()

    try:
        root = parse_xml(path.read_text("utf-8-sig", "replace") if path.is_file() else "", path)
    except InputError:
        return {}
    return {
        text(description, "name"): {
            text(feature, "name"): text(feature, "rangeTypeName")
            for feature in description.iter("{*}featureDescription")
        }
        for description in root.iter("{*}typeDescription")
    }


def _dump(format: str, document: Document, remark: Remark, types: _Types) -> bytes:
    """One document as a CAS. If that is a new one, its types are added to `types`."""
    original = document.origin if isinstance(document.origin, OriginalCas) else OriginalCas()
    changes = _changes(document, original, remark) if original.format == format else None
    if changes is None:
        if original.format == format:
            remark("loss", "other layers not written, as the annotation that was read has changed")
        original = original.unannotated()
        changes = _changes(document, original, remark) or _CasChanges([], {})
        _declare(changes.added, types)
    try:
        return (_xmi if format == "xmi" else _json)(document, original, changes, remark)
    except ValueError as error:  # lxml's, for a control character in a name
        cause = f"{document.id!r} cannot be written: {error}. Use cas-json."
        raise PatternnerError(cause) from None


def _changes(document: Document, original: OriginalCas, remark: Remark) -> _CasChanges | None:
    """None if the original cannot be edited to fit: something in it was dropped, or has a new type
    and no feature to hold that."""
    originals = dict(enumerate(entity for _, entity in original.entities))
    places = match_entities(originals, document.entities)
    if sum(place is not None for place in places) < len(originals):
        return None
    types = {
        original.entities[place][0]: entity.type
        for entity, place in zip(document.entities, places, strict=True)
        if place is not None and entity.type != originals[place].type
    }
    if types.keys() - original.type_features.keys():
        return None
    renamed = {number: {original.type_features[number]: name} for number, name in types.items()}
    units, numbers = Utf16(document.text).to_units, count(original.last_id + 1)
    added: list[Structure] = []

    def add(name: str, start: int, end: int, features: dict[str, Any]) -> int:
        place = {"sofa": original.sofa, "begin": units(start), "end": units(end)}
        added.append(Structure(next(numbers), name, place | features))
        return added[-1].id

    if not original.markup and document.tokens:  # without them, INCEpTION makes its own
        tokens = TokenisedDocument(document, remark)
        for first, stop in tokens.sentences():
            add(SENTENCE, tokens.starts[first], tokens.ends[stop - 1], {})
        for start, end in zip(tokens.starts, tokens.ends, strict=True):
            add(TOKEN, start, end, {})
    layer, ids = original.span_layer, []
    for entity, place in zip(document.entities, places, strict=True):
        if place is not None:
            ids.append(original.entities[place][0])
            continue
        features = {layer.feature: entity.type}
        if entity.ref and layer == NAMED_ENTITIES:
            features["identifier"] = entity.ref
        elif entity.ref:
            remark(
                "loss", "id not written, as the layer has no identifier", describe_entity(entity)
            )
        ids.append(add(layer.name, entity.start, entity.end, features))
    links = [(name, ids[head], ids[tail]) for name, head, tail, *_ in document.relations]
    places = match_originals(dict(enumerate(original.relations)), links)
    layer = original.relation_layer or CasLayer(usual_relation_layer(layer.name), "label")
    for relation, (name, head, tail), place in zip(document.relations, links, places, strict=True):
        if place is None:
            start, end, *_ = document.entities[relation.tail]
            add(layer.name, start, end, {"Governor": head, "Dependent": tail, layer.feature: name})
    is_whole = sum(place is not None for place in places) == len(original.relations)
    return _CasChanges(added, renamed) if is_whole else None


def _declare(structures: list[Structure], types: _Types) -> _Types:
    """Add the structures' types and features to `types`, and return that."""
    for _, name, features in structures:
        declared = types.setdefault(name, {})
        for key in sorted(features.keys() - {"sofa", "begin", "end"}):
            declared[key] = _ANNOTATION if key in _REFERENCES else "uima.cas.String"
    return types


def _sofa(text: str, original: OriginalCas) -> Structure:
    features = {"sofaNum": 1, "sofaID": "_InitialView", "mimeType": "text", "sofaString": text}
    return Structure(original.sofa, SOFA, features)


def _json(document: Document, original: OriginalCas, changes: _CasChanges, remark: Remark) -> bytes:
    added, renamed = changes

    def item(structure: Structure) -> dict[str, Any]:
        features = {"@" * (key in _REFERENCES) + key: v for key, v in structure.features.items()}
        return {"%ID": structure.id, "%TYPE": structure.type} | features

    # A reader must meet the types before the structures.
    sofa = item(_sofa(document.text, original))
    cas: dict[str, Any] = {"%TYPES": {}, "%FEATURE_STRUCTURES": [sofa]}
    cas |= orjson.loads(original.markup or "{}")
    types = cas["%TYPES"] = cas["%TYPES"] or {}
    for name, features in _declare(added, {}).items():
        declared = types.setdefault(name, {"%NAME": name, "%SUPER_TYPE": _ANNOTATION})
        for key, kind in features.items():
            declared.setdefault(key, {"%NAME": key, "%RANGE": kind})
    earlier = [old | renamed.get(int(old["%ID"]), {}) for old in json_structures(cas)]
    cas["%FEATURE_STRUCTURES"] = [*earlier, *map(item, added)]
    views = cas["%VIEWS"] = cas.get("%VIEWS") or {}
    view = next((view for view in views.values() if view["%SOFA"] == original.sofa), None)
    view = view or views.setdefault("_InitialView", {"%SOFA": original.sofa})
    view["%MEMBERS"] = [*view.get("%MEMBERS", ()), *(structure.id for structure in added)]
    return orjson.dumps(cas, option=orjson.OPT_APPEND_NEWLINE)


def _xmi(document: Document, original: OriginalCas, changes: _CasChanges, remark: Remark) -> bytes:
    added, renamed = changes
    root, structures = parse_xml(original.markup or _EMPTY_XMI, Path(document.id)), added
    for element in root if renamed else ():
        element.attrib.update(renamed.get(int(element.get(f"{{{XMI}}}id", 0)), {}))
    if not original.markup:
        text, spaces = NOT_XML.subn(" ", document.text)
        if spaces:
            remark("repair", "control character written as a space", str(spaces))
        structures = [*added, _sofa(text, original)]
    views = root.findall(f"{{{CAS}}}View")
    view = next((view for view in views if int(view.get("sofa")) == original.sofa), None)
    if view is None:
        views.append(view := etree.SubElement(root, f"{{{CAS}}}View", sofa=str(original.sofa)))
    members = [*view.get("members", "").split(), *(str(structure.id) for structure in added)]
    view.set("members", " ".join(members))
    tags = {fs.type: _tag(fs.type) for fs in structures}
    prefixes = dict(root.nsmap)
    for uri in sorted({uri for uri, _ in tags.values()} - set(prefixes.values())):
        prefixes[next(f"layer{n}" for n in count(1) if f"layer{n}" not in prefixes)] = uri
    # Declared on the root first, they need not be declared on each element.
    etree.cleanup_namespaces(root, top_nsmap=prefixes, keep_ns_prefixes=[*filter(None, prefixes)])
    for number, name, features in structures:
        attributes = {f"{{{XMI}}}id": str(number)} | {key: str(v) for key, v in features.items()}
        etree.SubElement(root, etree.QName(*tags[name]), attributes).tail = "\n"
    root.extend(views)
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True) + b"\n"


def _tag(type_name: str) -> tuple[str, str]:
    """The namespace and the local name of its elements."""
    package, _, short_name = type_name.rpartition(".")
    return f"http:///{(package or 'uima.noNamespace').replace('.', '/')}.ecore", short_name


def _type_system(types: _Types) -> bytes:
    namespace = "http://uima.apache.org/resourceSpecifier"
    make = builder.ElementMaker(namespace=namespace, nsmap={None: namespace})
    descriptions = []
    for name, features in types.items():
        declared = [
            make.featureDescription(make.name(key), make.rangeTypeName(kind))
            for key, kind in features.items()
        ]
        parts = make.name(name), make.supertypeName(_ANNOTATION), make.features(*declared)
        descriptions.append(make.typeDescription(*parts))
    root = make.typeSystemDescription(make.types(*descriptions))
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)
