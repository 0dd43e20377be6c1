"""INCEpTION's and WebAnno's zip files: a whole project, or one document with its type system."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath
from typing import Any

import orjson

from patternner.document import Document, Span
from patternner.errors import InputError, PatternnerError
from patternner.formats import limits
from patternner.formats.source import Source
from patternner.formats.tools.uima.binary import from_serialised
from patternner.formats.tools.uima.reading import (
    NAMED_ENTITIES,
    CasLayer,
    OriginalCas,
    document_of,
    read_json,
    read_xmi,
)
from patternner.formats.tools.webanno import TYPE_FEATURES

_PROJECT = re.compile(r"(?!__MACOSX)(?:[^/]+/)?exportedproject[^/]*\.json")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)
_EXPORT_AGAIN = "Export the project with UIMA CAS XMI or JSON."


def read(source: Source) -> Iterator[Document]:
    archive = _open_zip(source.data(), source)
    if description := next(filter(_PROJECT.fullmatch, archive.namelist()), None):
        project = _Project(archive, description, source)
        return source.read_each(sorted(project.states), project.document)
    if not (names := _xmi_files(archive)):
        raise source.error(
            "this zip file is no INCEpTION project and holds no XMI. Unpack it, and name its files."
        )

    def read_member(name: str) -> Document:
        stem = PurePosixPath(name).with_suffix("").as_posix() if len(names) > 1 else source.name
        return _read_member(archive, name, replace(source, name=stem), NAMED_ENTITIES)

    return source.read_each(names, read_member)


def _open_zip(data: bytes, source: Source) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(io.BytesIO(data))
    except _DAMAGE as error:
        cause = f"this is not a zip file, or a damaged one ({error}). Copy it again."
        raise source.error(cause) from None


def _xmi_files(archive: zipfile.ZipFile) -> list[str]:
    return sorted(
        name for name in archive.namelist() if name.endswith(".xmi") and "__MACOSX" not in name
    )


def _unpack(archive: zipfile.ZipFile, name: str, source: Source) -> bytes:
    limits.check_size(archive.getinfo(name).file_size)  # zipfile reads no more than it says
    try:
        return archive.read(name)
    except _DAMAGE as error:
        raise source.error(f"{name} cannot be unpacked ({error}). Copy the file again.") from None


def _read_member(archive: zipfile.ZipFile, name: str, source: Source, usual: CasLayer) -> Document:
    """Read a file of the archive: XMI, JSON, a serialised CAS, or a zip file of XMI."""
    source = source.within(name)
    try:
        data = _unpack(archive, name, source)
        if name.endswith(".zip"):
            if not (names := _xmi_files(inner := _open_zip(data, source))):
                raise source.error(f"this holds no XMI. {_EXPORT_AGAIN}")
            data = _unpack(inner, names[0], source)
        if name.endswith(".ser"):
            return document_of(partial(from_serialised, data), source, OriginalCas(usual))
    except InputError:
        raise
    except PatternnerError as error:
        raise source.error(str(error)) from None
    read_cas = read_json if name.endswith(".json") else read_xmi
    return next(read_cas(replace(source, stream=io.BytesIO(data)), usual))


class _Project:
    """A project's description, from which the version of each document to read is chosen."""

    def __init__(self, archive: zipfile.ZipFile, description: str, source: Source) -> None:
        self.archive, self.source = archive, source
        self.root = description[: description.index("exportedproject")]
        self.files = set(archive.namelist())
        self.work: dict[str, list[tuple[bool, int, str]]] = {}
        """On each document: whether an annotator has finished, when they last worked, and who."""
        try:
            project = orjson.loads(_unpack(archive, description, source))
            sources = project["source_documents"]
            self.states = {str(entry["name"]): entry.get("state") for entry in sources}
            for entry in project.get("annotation_documents") or ():
                if (state := entry.get("state")) in ("FINISHED", "IN_PROGRESS"):
                    work = state == "FINISHED", int(entry.get("updated") or 0), str(entry["user"])
                    self.work.setdefault(entry["name"], []).append(work)
            self.layer = _usual_layer(project.get("layers") or [])
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            cause = f"{description} is damaged ({error}). Export the project again."
            raise source.error(cause) from None

    def document(self, name: str) -> Document:
        """The curated version if it is finished, or else the latest that an annotator finished."""
        work = sorted(self.work.get(name, ()), reverse=True)
        versions = [(self.states[name] == "CURATION_FINISHED", "curation", "CURATION_USER")]
        versions += [(is_finished, "annotation", user) for is_finished, _, user in work]
        versions.sort(key=lambda version: not version[0])
        found = [
            (done, file) for done, kind, user in versions if (file := self.file(kind, name, user))
        ]
        source = replace(self.source, name=name.rpartition(".")[0] or name)
        if not found and (work or versions[0][0]):
            raise source.error(f"{name} is annotated, but not in a UIMA format. {_EXPORT_AGAIN}")
        if found[1:]:
            source.note("loss", "other versions of a document not read", f"{found[0][1]} is read")
        found.append((False, self.file("annotation", name, "INITIAL_CAS")))
        is_finished, file = found[0]
        if file:
            document = _read_member(self.archive, file, source, self.layer)
        else:
            document = self.read_source_text(name, source)
        if is_finished:
            return document
        # People work from the top, so what follows the last entity may not have been looked at.
        source.note("repair", "unfinished document read as unannotated after its last entity", name)
        last_end = max((entity.end for entity in document.entities), default=0)
        rest = Span(last_end, len(document.text))
        return replace(document, unannotated_passages=(rest,) * (rest.start < rest.end))

    def file(self, kind: str, name: str, user: str) -> str:
        """The member that holds one user's version of a document, or the empty string."""
        paths = [f"{self.root}{kind}/{name}/{user}.{suffix}" for suffix in ("xmi", "json", "zip")]
        paths.append(f"{self.root}{kind}_ser/{name}/{user}.ser")
        return next(filter(self.files.__contains__, paths), "")

    def read_source_text(self, name: str, source: Source) -> Document:
        """A document that nobody has opened has no CAS, only the file that was imported."""
        if (path := f"{self.root}source/{name}") not in self.files or not name.endswith(".txt"):
            raise source.error(f"{name} has no text yet. Open it in INCEpTION, and export again.")
        text = replace(source, stream=io.BytesIO(_unpack(self.archive, path, source))).text()
        return Document(text, id=source.name, origin=OriginalCas(self.layer))


def _usual_layer(layers: list[dict[str, Any]]) -> CasLayer:
    """Where the project wants the entities of a document that has none yet."""
    spans = [layer for layer in layers if layer["type"] == "span" and layer.get("enabled", True)]
    custom = (
        CasLayer(str(layer["name"]), feature["name"])
        for layer in spans
        for feature in layer["features"]
        if "custom." in layer["name"] and feature["name"].lower() in TYPE_FEATURES
    )
    return next(custom, NAMED_ENTITIES)
