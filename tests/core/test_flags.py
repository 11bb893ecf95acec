from eba.core.flags import flag, python_keywords


def spellings():
    return [
        flag("allow_missing"),
        flag("missing", "Not reached"),
        flag("human", placeholder="COL"),
        flag("force"),
    ]


def test_an_option_is_named_as_its_caller_would_write_it():
    with python_keywords({"allow_missing": True, "missing": False, "human": False}):
        in_python = spellings()
    assert in_python == [
        "allow_missing=True",
        "missing='Not reached'",
        "human=COL",
        "the command's --force",
    ]
    assert spellings() == ["--allow-missing", '--missing "Not reached"', "--human COL", "--force"]
