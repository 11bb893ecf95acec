"""A package's documents: its README, page, model card, checklist and Croissant data set card."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from importlib.metadata import distribution
from pathlib import Path

from eba.core.hashing import Json
from eba.files.documents import read_json
from eba.files.writing import write_json, write_text
from eba.release import layout
from eba.release.checklist import TEMPLATES, Checklist, Item, as_table, wording
from eba.release.manifest import Kind, sha256_of
from eba.release.metadata import Metadata
from eba.report.markdown import as_markdown
from eba.report.page import as_html
from eba.report.parts import Banner, Document, Part, Section, Table, Text


@dataclass(frozen=True, kw_only=True)
class Contents:
    """What the documents say of a run or a trial whose records are already in the package."""

    kind: Kind
    title: str
    lead: list[str]
    limits: list[str]
    """The first is also shown after the lead."""
    banner: Banner | None
    results: Section
    items: list[Item]
    agent_hash: str | None
    withheld: Mapping[str, str] = field(default_factory=dict)
    """The tracks whose records were left out, each with the reason."""


def write_documents(folder: Path, contents: Contents, metadata: Metadata) -> None:
    if licence := distribution("eba-bench").read_text("licenses/LICENSE"):
        write_text(folder / layout.LICENCE, licence)
    write_json(folder / layout.CHECKLIST, Checklist(items=[*contents.items]).to_json())
    write_json(folder / layout.CARD, _croissant(folder, contents, metadata))

    words, items = wording(), contents.items
    opening = [Section("", [], contents.lead), _from_the_publisher(metadata), contents.results]
    checking = [Text(words.how_to_check), Text("eba verify .", verbatim=True)]
    sections = [
        *opening,
        Section("Checklist", [as_table(items)]),
        Section("Checking this package", checking),
        *(each.section() for each in items),
    ]
    page = Document(contents.title, sections, contents.limits[0], banner=contents.banner)
    write_text(folder / layout.PAGE, as_html(page))
    write_text(folder / layout.README, _markdown(page))

    repeated = [each.section() for each in items if words.items[each.name].on_model_card]
    card = replace(page, title=f"Model card: {contents.title}", sections=[*opening, *repeated])
    write_text(folder / layout.MODEL_CARD, _markdown(card))


def _from_the_publisher(metadata: Metadata) -> Section:
    facts = {"Version": metadata.version, "Published": metadata.published, "Address": metadata.url}
    line = " ".join(f"{name}: {each}" for name, each in facts.items() if each)
    texts = [Text(text) for text in (metadata.description, line) if text]
    return Section("From the publisher", texts)


def _markdown(page: Document) -> str:
    """With the tables' titles and the page-only parts, which the renderer leaves out."""

    def titled(section: Section) -> Iterator[Part]:
        for part in section.parts:
            if isinstance(part, Table) and part.title and len(section.parts) > 1:
                yield Text(f"{part.title}:")
            yield replace(part, page_only=False) if isinstance(part, Table | Text) else part

    sections = [replace(each, parts=list(titled(each))) for each in page.sections]
    return as_markdown(replace(page, sections=sections))


def _croissant(folder: Path, contents: Contents, metadata: Metadata) -> Json:
    """In Croissant 1.0. A fact that nobody gave is left out."""
    template = read_json(TEMPLATES / "croissant.json")
    tables = {name: each for name, each in template["tables"].items() if (folder / name).exists()}
    blocked = f"{contents.banner.heading}." if contents.banner else None
    description = (blocked, *contents.lead, contents.limits[0], metadata.description)
    given = {
        "license": metadata.license,
        "version": metadata.version,
        "url": metadata.url,
        "datePublished": metadata.published and metadata.published.isoformat(),
        "citeAs": metadata.citation,
        "creator": [{"@type": "sc:Person", "name": name} for name in metadata.authors],
        "rai:dataUseCases": metadata.intended_use,
        "rai:dataLimitations": contents.limits,
    }
    return {
        "@context": template["context"],
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": contents.title,
        "description": " ".join(filter(None, description)),
        **{name: value for name, value in given.items() if value},
        "distribution": [_file_object(folder / name) for name in tables],
        "recordSet": [_record_set(*each) for each in tables.items()],
    }


def _file_object(path: Path) -> Json:
    return {
        "@type": "cr:FileObject",
        "@id": path.name,
        "name": path.name,
        "contentUrl": path.name,
        "encodingFormat": "application/jsonlines",
        "sha256": sha256_of(path),
    }


def _record_set(file: str, table: Json) -> Json:
    name = file.partition(".")[0]
    fields = [
        {
            "@type": "cr:Field",
            "@id": f"{name}/{column}",
            "name": column,
            "description": meaning["description"],
            "dataType": f"sc:{meaning['type']}",
            "source": {"fileObject": {"@id": file}, "extract": {"column": column}},
        }
        for column, meaning in table["columns"].items()
    ]
    described = {"name": name, "description": table["description"], "field": fields}
    return {"@type": "cr:RecordSet", "@id": name, **described}
