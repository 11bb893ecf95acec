"""The data set card, in Croissant 1.0. A fact that nobody gave is left out."""

from pathlib import Path

from eba.core.hashing import Json
from eba.files.documents import read_json
from eba.release.manifest import sha256_of
from eba.release.metadata import About

_TEMPLATE = Path(__file__).with_name("templates") / "croissant.json"
"""The card's fixed part: its JSON-LD context, and what each table's columns mean."""


def card(folder: Path, title: str, summary: str, limits: list[str], about: About) -> Json:
    template = read_json(_TEMPLATE)
    tables = {name: each for name, each in template["tables"].items() if (folder / name).exists()}
    given = {
        "license": about.license,
        "version": about.version,
        "url": about.url,
        "datePublished": about.published and about.published.isoformat(),
        "citeAs": about.citation,
        "creator": [{"@type": "sc:Person", "name": name} for name in about.authors],
        "rai:dataUseCases": about.intended_use,
        "rai:dataLimitations": limits,
    }
    return {
        "@context": template["context"],
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": title,
        "description": " ".join(filter(None, (summary, about.description))),
        **{name: value for name, value in given.items() if value},
        "distribution": [
            {
                "@type": "cr:FileObject",
                "@id": name,
                "name": name,
                "contentUrl": name,
                "encodingFormat": "application/jsonlines",
                "sha256": sha256_of(folder / name),
            }
            for name in tables
        ],
        "recordSet": [_record_set(*each) for each in tables.items()],
    }


def _record_set(file: str, table: Json) -> Json:
    name = file.partition(".")[0]
    fields = [
        {
            "@type": "cr:Field",
            "@id": f"{name}/{column}",
            "name": column,
            "description": about["description"],
            "dataType": f"sc:{about['type']}",
            "source": {"fileObject": {"@id": file}, "extract": {"column": column}},
        }
        for column, about in table["columns"].items()
    ]
    described = {"name": name, "description": table["description"], "field": fields}
    return {"@type": "cr:RecordSet", "@id": name, **described}
