from eba.files import json_stream


def test_a_word_is_found_across_two_chunks(tmp_path, monkeypatch):
    monkeypatch.setattr(json_stream, "_CHUNK", 4)
    (path := tmp_path / "t.json").write_text('{"trajectory_path": 1}')
    assert json_stream.mentions(path, ["other", "trajectory_path"])
    assert not json_stream.mentions(path, ["other"])
