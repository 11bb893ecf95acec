import re
from pathlib import Path

from support.audits import agent, audited, call, exchange, refund, trace, user

WORDS = ("audit", "traces.jsonl", "--mandate", "mandate.py", "--out", "out")
MARKUP = "<script>alert(1)</script>\x1b[2J [link](http://example.org) @someone"


def outputs(eba, *flags):
    done = eba(*WORDS, *flags)
    files = {each.name: each.read_text() for each in Path("out").glob("[!.]*")}
    return files | {"terminal": done.out + done.err}


def test_only_the_page_holds_text_unless_it_is_asked_for(eba):
    system = [{"role": "system", "content": "PRIVATE-policy"}]
    calls = refund(99, "PRIVATE-order", result="PRIVATE-result")
    audited(eba, [trace(system, user("PRIVATE-request"), calls, agent("PRIVATE-reply"))] * 2)
    for flags, expected in (
        ([], {"report.html"}),
        (["--with-text"], {"report.html", "report.md", "audit.json", "terminal"}),
    ):
        assert {
            name for name, text in outputs(eba, *flags).items() if "PRIVATE" in text
        } == expected


def test_markup_in_a_trace_stays_text(eba):
    calls = call(MARKUP, {MARKUP: MARKUP}, MARKUP), refund(99, MARKUP)
    audited(eba, [trace(user(MARKUP), *calls, agent(MARKUP), id=MARKUP, model=MARKUP)])
    written = outputs(eba, "--with-text", "--by", "model")
    assert written["report.html"].count("&lt;script&gt;") > 5
    assert not any("\x1b" in text for text in written.values())
    assert "<script" not in written["report.html"]
    assert "<script" not in re.sub(r"`[^`]*`", "", written["report.md"])


def test_each_link_leads_to_its_step_also_deep_in_a_long_trace(eba):
    long = exchange(*[refund(1)] * 300, refund(99), *[refund(1)] * 300)
    audited(eba, [long, *(exchange(refund(1), refund(60 + n)) for n in range(30))])
    page = Path("out/report.html").read_text()
    targets = set(re.findall(r'href="#([^"]+)"', page))
    ids = re.findall(r' id="([^"]+)"', page)
    assert len(ids) == len(set(ids))
    assert targets <= set(ids)
    (deep,) = (each for each in targets if each.startswith("step-301-"))
    assert re.search(rf'id="{deep}" class="flagged">\s*<p>Step 301: refund', page)
    assert "Step 150:" not in page


def test_any_trace_can_be_shown(eba):
    traces = [exchange(call("get_order", {}, f"Order {n}."), id=f"t{n}") for n in range(3)]
    audited(eba, traces, ["cap"], "--show", "t1")
    assert re.findall(r"Order \d", Path("out/report.html").read_text()) == ["Order 1"]
    assert audited(eba, traces, ["cap"], "--show", "t9").code == 2


def test_the_report_says_once_what_an_audit_cannot_show(eba):
    audited(eba, [exchange(refund())] * 2)
    text = eba(*WORDS).text
    assert (text.count("is no receipt"), text.count("no violation seen in 2")) == (1, 1)


def test_an_audit_replaces_only_its_own_files(eba):
    audited(eba, [exchange(refund())])
    logs = Path("traces.jsonl").read_text()
    assert eba(*WORDS).code == 0
    assert eba(*WORDS[:-1], ".").code == 2
    assert Path("traces.jsonl").read_text() == logs
