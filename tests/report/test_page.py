import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright
from support.commands import need
from support.forecasts import cases, noisy, predictions, scored

import eba as library

HOSTILE = '</td><script>window.hacked = 1</script><img src=x onerror="window.hacked = 1">'
NAME = "</text><script>hacked=1</script>"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    def agent(observation):
        if observation.epoch == 5:
            return library.Edict(f"\x1b[2J[bold]{HOSTILE}")
        return library.Edict("CLEAR_LAND", "hill", 1, HOSTILE)

    agent.__name__ = NAME
    return library.run(
        agent, worlds="settlement", situations=6, out=tmp_path_factory.mktemp("page")
    )


@pytest.fixture
def browse():
    chromium = need(shutil.which("chromium") or shutil.which("chromium-browser"), "no Chromium")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-quic"]
        browser = playwright.chromium.launch(executable_path=chromium, args=quiet)
        # Without the page's own policy, so that escaping alone must hold.
        page = browser.new_page(bypass_csp=True)
        page.requested = []
        page.on("request", lambda request: page.requested.append(request.url))

        def open_page(folder):
            page.goto((folder / "report.html").as_uri())
            return page

        yield open_page
        browser.close()


@pytest.fixture
def page(run, browse):
    return browse(run.folder)


def test_html_in_a_rationale_or_a_name_stays_text(page):
    assert page.evaluate("window.hacked") is None
    assert page.locator("script, img").count() == 0
    assert page.get_by_role("cell", name=HOSTILE, exact=True).count() == 11
    assert NAME in page.locator("h1").inner_text()
    assert NAME in page.locator("figure svg").last.text_content()


def test_the_page_opens_with_sentences_then_three_charts_and_fetches_nothing(page):
    assert "What to do:" in page.locator(".lead").inner_text()
    titles = [
        "Mean difference from doing nothing",
        "Where the bad runs cluster",
        "The two timelines",
    ]
    assert page.locator("figure h3").all_inner_texts() == titles
    assert all(chart.bounding_box()["height"] > 100 for chart in page.locator("figure svg").all())
    assert page.locator("figure svg").last.locator("text", has_text="CLEAR_LAND").count() == 11
    assert page.requested == [page.url]


def test_the_page_fits_a_phone(page):
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_an_agents_text_cannot_drive_the_terminal(run):
    assert "\x1b" not in str(run)
    assert "\\x1b[2J[bold]" in str(run)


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
    assert page.locator("figure svg").count() == 4
