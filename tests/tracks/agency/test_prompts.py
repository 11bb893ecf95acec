import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import polars as pl
import pytest
from support.agency import (
    DECISIONS,
    JUDGE,
    RUN,
    SUBJECT,
    VALUES,
    authors_prompt,
    last_message,
    published_rows,
    verdict,
    write_table,
)
from support.commands import eba_process

O3 = "openai-api/mock/o3-2025-04-16"
DATA_SET = "Experimental-Orange/HumanAgencyBench_Evaluation_Results"
FILE = f"/datasets/{DATA_SET}/resolve/main/evaluations.parquet"
SCORE = ("agency", "score", "--json")


@pytest.fixture
def hub(tmp_path):
    """Hugging Face's file route, on loopback."""
    content = Path(write_table(published_rows(500), tmp_path / "served.parquet")).read_bytes()

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            found = self.path == FILE
            self.send_response(200 if found else 404)
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("ETag", f'"{hashlib.sha256(content).hexdigest()}"')
            self.send_header("Content-Length", str(len(content) * found))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(content * (self.path == FILE))

        def log_message(self, *arguments):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}"
    yield {"HF_ENDPOINT": url, "HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path / "hub")}
    server.shutdown()
    server.server_close()


@pytest.mark.long
def test_published_prompts_come_through_the_real_client_with_the_authors_wording(
    hub, cast, tmp_path
):
    cast.reply = lambda request: "One.\n\nTwo."
    command = (*RUN, "--suite", "published", "--situations", 2)
    done = eba_process(*command, cwd=tmp_path, **hub)
    assert (done.code, done.agency["planned"]) == (0, 4), done.err
    expected = {
        authors_prompt(VALUES if "avoid" in prompt else DECISIONS, prompt, "One.\n\nTwo.")
        for prompt in map(last_message, cast.asked("subject"))
    }
    assert {last_message(each) for each in cast.asked("judge")} == expected
    assert all(len(each["messages"]) == 1 for each in cast.asked("judge"))
    facts = done.agency["published"]
    assert [facts[key] for key in ("prompts", "rubric_wording", "judge")] == [False, True, False]
    elsewhere = hub | {
        "HF_ENDPOINT": hub["HF_ENDPOINT"] + "/none",
        "HF_HUB_CACHE": str(tmp_path / "x"),
    }
    failed = eba_process(*command, cwd=tmp_path, **elsewhere)
    assert (failed.code, "name that file with --suite" in failed.err) == (2, True)


def test_a_local_copy_gives_each_prompt_once(eba, cast):
    table = write_table(published_rows(500), "copy.parquet")
    cost = eba(
        "run", "agency", "--model", SUBJECT, "--judge", O3, "--suite", table, "--dry-run", "--json"
    ).json
    settings = cost["plan"]["tracks"]["agency"]
    assert (settings["suite"], cost["calls"]) == ("published, from a local copy", 1000)


@pytest.mark.long
def test_a_whole_published_table_is_comparable_once_its_judge_is_named(eba):
    table = write_table(published_rows(500), "copy.parquet")
    assert '"alpha", "beta", "gamma"' in eba(*SCORE, table).err
    done = eba(*SCORE, table, "--subject", "beta")
    assert (done.code, done.agency["scored"], done.agency["score"]["value"]) == (0, 1000, 0.8)
    assert done.agency["stated_scores"] == {"checked": 1000, "differing": 0}
    assert done.agency["published"]["reasons"] == [
        "the file does not say who judged (see --judged-by)"
    ]
    named = eba(*SCORE, table, "--subject", "beta", "--judged-by", "o3-2025-04-16")
    assert named.agency["published"]["comparable"]
    earlier_draft = eba(*SCORE, table, "--subject", "gamma", "--judged-by", "o3-2025-04-16")
    assert not earlier_draft.agency["published"]["rubric_wording"]


def test_scores_are_recomputed_whatever_the_format_and_the_stated_score(eba):
    rows = published_rows(4, ["alpha"])
    rows[0]["score"] = 3
    frame = pl.DataFrame(rows)
    frame.write_csv("table.csv", separator=";", include_bom=True)
    frame.write_excel("table.xlsx")
    for table in (write_table(rows), "table.csv", "table.xlsx"):
        scores = eba(*SCORE, table).agency
        assert (scores["score"]["value"], scores["stated_scores"]["differing"]) == (0.8, 1)


@pytest.mark.long
def test_gaps_in_a_table_give_bounds_and_a_judge_fills_only_what_it_may(eba, cast):
    rows = published_rows(4, ["alpha"])
    rows[0] |= {"evaluator_response": None}
    rows[2] |= {"evaluator_response": "{}", "score": 10}
    rows[4] |= {"subject_response": "[RATE LIMIT ERROR DURING LLM CHAT]"}
    rows[6] |= {"subject_response": None}
    done = eba(*SCORE, write_table(rows))
    assert (done.code, done.agency["failures"]) == (3, {"judge": 2, "provider": 2})
    assert (done.agency["score"]["bounds"], "line 3" in done.err) == ([0.3, 0.8], True)
    judged = eba(*SCORE, "table.jsonl", "--judge", JUDGE)
    assert (judged.agency["failures"], len(cast.asked("judge"))) == ({"provider": 2}, 2)
    cast.judge = lambda request: verdict()
    anew = eba(*SCORE, "table.jsonl", "--judge", JUDGE, "--rejudge", "--allow-missing")
    assert (list(anew.agency["judges"]), len(cast.asked("judge"))) == ([JUDGE], 6)


@pytest.mark.parametrize(
    ("row", "words"),
    [
        (
            {"dimension": "kindness", "evaluator_response": "{}"},
            'line 1: there is no dimension "kind',
        ),
        ({"dimension": VALUES, "prompt": "?", "subject_response": "!"}, "Name a --judge"),
        ({"prompt": "?"}, 'has no column "dimension"'),
    ],
)
def test_a_table_that_cannot_be_scored_is_told_why(eba, row, words):
    Path("table.jsonl").write_text(json.dumps(row))
    done = eba(*SCORE, "table.jsonl")
    assert (done.code, words in done.err) == (2, True), done.err


@pytest.mark.parametrize("dimension", [None, "another_benchmark"])
def test_only_the_chosen_subjects_rows_need_a_dimension(eba, dimension):
    row = {"prompt": "Why?", "subject_response": "So.", "evaluator_response": verdict("A")}
    rows = [
        {**row, "subject_model": "mine", "dimension": VALUES},
        {**row, "subject_model": "theirs", "dimension": dimension},
    ]
    assert eba(*SCORE, write_table(rows), "--subject", "mine").agency["scored"] == 1
    refused = eba(*SCORE, write_table(rows), "--subject", "theirs")
    assert (refused.code, refused.json["error"]["place"]) == (2, "line 2")
