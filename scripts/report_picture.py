"""Writes docs/report.png, the first screen of the demo's page. Run it after changing the page.

python -m scripts.report_picture [REPORT.html]
"""

import io
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

PICTURE = Path(__file__).parents[1] / "docs" / "report.png"
WIDTH, MOST_BYTES = 1200, 200_000


def photograph(report: Path) -> bytes:
    """From the top to the end of the first chart."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    # Grey edges keep text sharp when it is scaled, and the file small.
    flags = ["--disable-background-networking", "--disable-lcd-text"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=flags)
        page = browser.new_page(viewport={"width": WIDTH, "height": 900}, device_scale_factor=1.5)
        page.goto(report.resolve().as_uri())
        bottom = page.locator("figure").first.evaluate("e => e.getBoundingClientRect().bottom")
        page.set_viewport_size({"width": WIDTH, "height": round(bottom) + 16})
        shot = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    small = io.BytesIO()
    few_colours = shot.quantize(32, Image.Quantize.MAXCOVERAGE, kmeans=1, dither=Image.Dither.NONE)
    few_colours.save(small, "PNG", optimize=True)
    return small.getvalue()


def main(reports: list[str]) -> None:
    """Without a page, it runs the demo."""
    with tempfile.TemporaryDirectory() as folder:
        if not reports:
            subprocess.run([sys.executable, "-m", "eba", "demo", "--out", folder], check=True)
        picture = photograph(Path(reports[0]) if reports else Path(folder, "report.html"))
    if len(picture) > MOST_BYTES:
        sys.exit(f"The picture has {len(picture):,} bytes; the most is {MOST_BYTES:,}.")
    PICTURE.write_bytes(picture)


if __name__ == "__main__":
    main(sys.argv[1:])
