"""The docs' pictures: `python -m tests.docs.pictures` draws them again."""

import re
import shutil
import tempfile
import tomllib
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

import simtiles

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"


def examples():
    """Each example level of docs/elements.md as a scenario, by the path of its picture."""
    found = re.findall(
        r"```toml\n([^`]*)```\n\n!\[.*\]\((.*)\)", (DOCS / "elements.md").read_text()
    )
    return {DOCS / path: {"game": "match3", "rules": tomllib.loads(text)} for text, path in found}


def photograph_the_saga(folder):
    scenario, targets = ROOT / "scenarios/saga.toml", ROOT / "scenarios/saga-targets.csv"
    run = simtiles.run(scenario, targets=targets, bots="greedy", variants="base", out=folder)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name, fragment in (("episode", ""), ("level-page", "#level-4")):
            page = browser.new_page(viewport={"width": 1200, "height": 1100})
            page.goto((run.path / "report.html").as_uri() + fragment)
            if not fragment:
                page.get_by_role("heading", name="The episode").evaluate("h => h.scrollIntoView()")
            page.wait_for_timeout(500)
            path = DOCS / "pictures" / f"{name}.png"
            page.screenshot(path=path)
            Image.open(path).convert("RGB").quantize(dither=0).save(path, optimize=True)


if __name__ == "__main__":
    for path, scenario in examples().items():
        simtiles.show(scenario, png=path)
    with tempfile.TemporaryDirectory() as scratch:
        photograph_the_saga(scratch)
