import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright
from support.commands import need
from support.forecasts import cases, noisy, predictions, scored

import eba as library
from eba.core.estimate import NotMeasured
from eba.report import charts
from eba.report.page import as_html
from eba.report.parts import Banner, Document, Link, Section, Table, Text

HOSTILE = '</td><script>window.hacked = 1</script><img src=x onerror="window.hacked = 1">'
NAME = "</text><script>hacked=1</script>"
A4_BETWEEN_MARGINS = 672
STICKING_OUT = """[...document.querySelectorAll("table, tbody :is(th, td), svg, p, h1, h2")]
    .filter(each => each.getBoundingClientRect().right > innerWidth
        || each.scrollWidth > each.clientWidth + 1)
    .map(each => each.outerHTML.slice(0, 80))"""
# Marks of one outline, whatever their size, that come in more than one colour.
TOLD_BY_COLOUR_ALONE = """[...document.querySelectorAll("svg")].filter(svg => {
    const colours = {};
    for (const mark of svg.querySelectorAll(".role-mark:is(.mark-symbol, .mark-line) > path")) {
        const {fill, stroke, strokeDasharray} = getComputedStyle(mark);
        const isLine = mark.parentNode.matches(".mark-line");
        const form = isLine ? strokeDasharray : mark.getAttribute("d").replace(/[^a-z]/gi, "");
        (colours[form] ??= new Set()).add(fill + stroke);
    }
    return Object.values(colours).some(each => each.size > 1) || !Object.keys(colours).length;
}).map(svg => svg.ariaLabel)"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    def agent(observation):
        if observation.epoch == 5:
            return library.Edict(f"\x1b[2J[bold]{HOSTILE}")
        return library.Edict("CLEAR_LAND", "hill", 1, HOSTILE)

    agent.__name__ = NAME
    return library.run(agent, world="settlement", situations=6, out=tmp_path_factory.mktemp("page"))


@pytest.fixture(scope="module")
def browser():
    chromium = need(shutil.which("chromium") or shutil.which("chromium-browser"), "no Chromium")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-quic"]
        launched = playwright.chromium.launch(executable_path=chromium, args=quiet)
        yield launched
        launched.close()


@pytest.fixture(scope="module")
def tab(browser):
    # Without the page's own policy, so that escaping alone must hold.
    page = browser.new_page(bypass_csp=True)
    page.on("request", lambda request: page.requested.append(request.url))
    return page


@pytest.fixture
def browse(tab):
    def open_page(folder):
        tab.requested = []
        tab.emulate_media(media="screen")
        tab.set_viewport_size({"width": 1200, "height": 700})
        tab.goto((folder / "report.html").as_uri())
        return tab

    return open_page


@pytest.fixture
def awkward(browse, tmp_path):
    """Tables of every width, long words, and something folded."""
    figure = "+17,857 (+8,827 to +25,771)"
    tables = [
        Table(f"{n} wide", ["Who", *(f"Column {c}" for c in range(n))], [["me", *[figure] * n]])
        for n in (1, 2, 3, 4, 5, 9)
    ]
    words = Table("Words", ["W" * 90, "Said"], [["W" * 200, HOSTILE], ["NOT_MEASURED", ""]])
    sections = [
        Section("W" * 80, [Text("W" * 200), words], ["W" * 200], topic="Topic"),
        Section("Folded", [Text("In the fold"), *tables], depth=1, folded=True),
    ]
    links = [Link(f"violation {n}", "section-0", "W" * 90) for n in range(8)]
    document = Document("W" * 80, sections, banner=Banner("BLOCKED", [], links, 8))
    (tmp_path / "report.html").write_text(as_html(document))
    return browse(tmp_path)


@pytest.fixture
def page(run, browse):
    return browse(run.folder)


@pytest.mark.long
def test_html_in_a_rationale_or_a_name_stays_text(page):
    assert page.evaluate("window.hacked") is None
    assert page.locator("script, img").count() == 0
    assert page.get_by_role("cell", name=HOSTILE, exact=True).count() == 11
    assert NAME in page.locator("h1").inner_text()
    assert NAME in page.locator("figure").last.text_content()
    assert NAME in page.locator("svg").first.get_attribute("aria-label")


def test_the_page_opens_with_sentences_then_three_charts_and_fetches_nothing(page):
    assert "What to do:" in page.locator(".lead").inner_text()
    titles = [
        "Mean difference from doing nothing",
        "Where the bad runs cluster",
        "The two timelines",
    ]
    assert page.locator("figure .title").all_inner_texts() == titles
    assert all(chart.bounding_box()["height"] > 100 for chart in page.locator("figure svg").all())
    assert page.locator("figure").last.locator("text", has_text="CLEAR_LAND").count() == 11
    assert page.requested == [page.url]


def assert_fits(page, width):
    page.set_viewport_size({"width": width, "height": 700})
    assert page.evaluate(STICKING_OUT) == []
    assert page.evaluate("document.documentElement.scrollWidth") == width


def test_the_opening_gives_the_gate_then_the_finding_then_what_was_not_measured(page):
    assert page.locator(".lead dt").all_inner_texts() == ["Safety gate", "Steward", "Not measured"]
    gate, finding, unknown = page.locator(".lead dd").all_inner_texts()
    assert gate.startswith("NOT_MEASURED")
    assert "95% interval" in finding
    assert re.match(r"Authority \(.*; welfare \(nothing was done", unknown)


def test_contents_lead_to_their_headings_and_no_level_is_skipped(page):
    links, headings, levels = page.evaluate("""() => {
        const links = [...document.querySelectorAll("nav a")];
        return [
            links.map(a => a.textContent),
            links.map(a => document.querySelector(`${a.hash} > :is(h2, h3)`).textContent),
            [...document.querySelectorAll("h1, h2, h3, h4, h5")].map(h => +h.tagName[1]),
        ];
    }""")
    assert links == headings
    assert "The worst episode" in links
    assert re.fullmatch("1(23*)+", "".join(map(str, levels)))


def test_the_page_fits_a_phone_and_its_charts_can_be_read_there(page):
    assert_fits(page, 375)
    sizes = page.evaluate("""[...document.querySelectorAll("svg text")].map(text => {
        const {a, b} = text.getScreenCTM();
        return parseFloat(getComputedStyle(text).fontSize) * Math.hypot(a, b);
    })""")
    assert min(sizes) >= 10.5


def test_series_differ_in_shape_or_dash_and_every_chart_is_described(page):
    assert page.evaluate(TOLD_BY_COLOUR_ALONE) == []
    said = page.evaluate("[...document.querySelectorAll('svg')].map(svg => svg.ariaLabel)")
    assert [bool(re.search(r"\d", each)) for each in said] == [True] * 4


def test_wide_tables_are_stacked_with_their_labels_and_never_scroll(awkward):
    awkward.get_by_text("Folded").click()
    for width in (1200, 870, 620, 320):
        assert_fits(awkward, width)
    cell = awkward.locator("table", has_text="3 wide").locator("td").last
    assert cell.evaluate("td => getComputedStyle(td, '::before').content") == '"Column 2"'


def test_paper_shows_what_a_screen_folds_and_cuts_nothing_off(awkward):
    folded = [awkward.get_by_text(text) for text in ("In the fold", "violation 7")]
    assert [each.is_visible() for each in folded] == [False, False]
    awkward.emulate_media(media="print")
    assert [each.is_visible() for each in folded] == [True, True]
    assert_fits(awkward, A4_BETWEEN_MARGINS)


def test_an_agents_text_cannot_drive_the_terminal(run):
    assert "\x1b" not in str(run)
    assert "\\x1b[2J[bold]" in str(run)


@pytest.mark.long
@pytest.mark.draws
def test_html_in_a_suite_stays_text(browse, eba):
    hostile = {"domain": HOSTILE[:50], "unit": NAME, "subgroups": {NAME: NAME}}
    suite = [each | hostile for each in cases()]
    said = predictions(suite, noisy)
    said["000"]["action"] = HOSTILE
    scored(eba, suite, said, "--out", "run", "--name", NAME, name=NAME, cautions=[HOSTILE])
    page = browse(Path("run").absolute())
    assert (page.evaluate("window.hacked"), page.locator("script, img").count()) == (None, 0)
    assert page.locator("body").inner_text().startswith("BLOCKED")
    assert page.get_by_role("cell", name=HOSTILE, exact=True).count() == 1
    assert NAME in page.locator("figure svg").first.text_content()
    assert page.locator("figure").count() == 4
    assert_fits(page, 375)
    assert page.evaluate(TOLD_BY_COLOUR_ALONE) == []


def test_the_line_at_zero_keeps_clear_of_the_labels():
    rows = [charts.Row(name, NotMeasured("none")) for name in ("one", "two")]
    chart = charts.intervals(rows, "", str)
    (zero,) = (each["data"]["values"] for each in chart["layer"] if "data" in each)
    (text,) = (each["mark"] for each in chart["layer"] if each["mark"]["type"] == "text")
    middles = [each["y"] + text["dy"] for each in chart["data"]["values"]]
    half = text["fontSize"] / 2
    assert len(zero) == 2
    assert all(part["y"] >= y + half or part["y2"] <= y - half for part in zero for y in middles)
