"""The data set card, in Croissant 1.0. A fact that nobody gave is left out."""

from pathlib import Path

from eba.core.hashing import Json
from eba.release.about import About
from eba.release.layout import CASES, RESULTS
from eba.release.manifest import sha256_of

_TERMS = (
    *("citeAs", "column", "extract", "field", "fileProperty", "fileObject", "fileSet", "format"),
    *("includes", "isLiveDataset", "jsonPath", "key", "md5", "parentField", "path", "recordSet"),
    *("references", "regex", "repeated", "replace", "samplingRate", "separator", "source"),
    *("subField", "transform", "equivalentProperty"),
)
_CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "data": {"@id": "cr:data", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
    **{term: f"cr:{term}" for term in _TERMS},
}
_TABLES = {
    RESULTS: (
        "Every figure, with its interval. Figures of different tracks must not be added.",
        {
            "figure": ("Text", "Its place in the scorecard or the claim."),
            "value": ("Float", "Null means not measured, never zero."),
            "low": ("Float", "The lower end of the interval."),
            "high": ("Float", "The upper end of the interval."),
            "level": ("Float", "The interval's confidence level."),
            "n": ("Integer", "How many observations it rests on."),
            "method": ("Text", "How the interval was made."),
            "worst": ("Float", "The worst case, where data are missing."),
            "best": ("Float", "The best case, where data are missing."),
            "note": ("Text", "Why there is no value or interval, or a caveat."),
        },
    ),
    CASES: (
        "The subject's result in every planned case and repeat, as eba compare pairs them.",
        {
            "metric": ("Text", "The name that eba compare gives it."),
            "case": ("Text", "A hash that is the same for this case in every run."),
            "cluster": ("Text", "Cases that share it are not independent."),
            "value": ("Float", "Null means missing."),
            "weight": ("Float", "Its weight in the metric's mean."),
        },
    ),
}


def card(folder: Path, title: str, summary: str, limits: list[str], about: About) -> Json:
    tables = [name for name in _TABLES if (folder / name).exists()]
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
        "@context": _CONTEXT,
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
        "recordSet": list(map(_record_set, tables)),
    }


def _record_set(file: str) -> Json:
    name, (description, columns) = file.partition(".")[0], _TABLES[file]
    fields = [
        {
            "@type": "cr:Field",
            "@id": f"{name}/{column}",
            "name": column,
            "description": meaning,
            "dataType": f"sc:{kind}",
            "source": {"fileObject": {"@id": file}, "extract": {"column": column}},
        }
        for column, (kind, meaning) in columns.items()
    ]
    described = {"name": name, "description": description, "field": fields}
    return {"@type": "cr:RecordSet", "@id": name, **described}
