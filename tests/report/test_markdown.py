import re

import pytest
from markdown_it import MarkdownIt

from eba.report.markdown import as_markdown
from eba.report.parts import Document, Items, Section, Table, Text

READER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


@pytest.mark.parametrize(
    "text",
    [
        "a | b \\| c",
        "<img src=x> <!-- &amp;",
        "@someone #12 GH-3 a|@b `@c`",
        "[x](https://example.org) www.example.org ![y](z)",
        "**bold** _it_ ~~gone~~ `code` snake_case \\",
        "# heading",
        "- item",
        "1. item",
        "---",
        "> quote\n\n    code",
    ],
)
def test_text_stays_text_in_every_place(text):
    parts = [Text(text), Items("", [text]), Table("", [text, "n"], [[text, "1"]])]
    tokens = READER.parse(as_markdown(Document(text, [Section(text, parts)])))
    lines = [token.children for token in tokens if token.type == "inline"]
    shown = " ".join(text.split())
    read = ["".join(piece.content for piece in line) for line in lines]
    assert read == [shown] * 5 + ["n", shown, "1"]
    for piece in (piece for line in lines for piece in line):
        assert piece.type in ("text", "code_inline")
        assert piece.type == "code_inline" or not re.search(r"[@#]\w|://|www|GH-", piece.content)


def test_a_command_cannot_leave_its_block():
    command = "eba run '\n```\n@someone'"
    tokens = READER.parse(as_markdown(Document("", [Section("", [Text(command, verbatim=True)])])))
    assert [(token.type, token.content) for token in tokens] == [("fence", f"{command}\n")]
