"""The docs' pictures: `python -m tests.docs.pictures` draws them again."""

import re
import shutil
import tempfile
import tomllib
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

import simtiles
from simtiles.report.boards.pictures import draw_board, opening_scene, png_of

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
        for name, fragment in (("episode", ""), ("level-page", "#level-04-garden-gate")):
            page = browser.new_page(viewport={"width": 1200, "height": 1100})
            page.goto((run.path / "report.html").as_uri() + fragment)
            if not fragment:
                page.get_by_role("heading", name="The episode").evaluate("h => h.scrollIntoView()")
            page.wait_for_timeout(500)
            path = DOCS / "pictures" / f"{name}.png"
            page.screenshot(path=path)
            Image.open(path).convert("RGB").quantize(dither=0).save(path, optimize=True)


def draw_drafts(folder):
    """Eight of the saga's levels, above sixteen that are generated from it."""
    options = {"bots": "greedy", "variants": "base"}
    saga = simtiles.load(ROOT / "scenarios/saga.toml", **options)
    more = {"count": 16, "into": folder / "new", "out": folder / "run", "report": False}
    new = simtiles.generate(saga, "win_rate=0.5", games=1000, **more).run.scenario
    scenes = [opening_scene(saga, setup) for setup in (*saga.setups[1:9], *new.setups)]
    sheet = Image.new("RGB", (8 * 190, 3 * 190 + 20), "white")
    for number, scene in enumerate(scenes):
        board, (row, column) = draw_board(scene, 19), divmod(number, 8)
        sheet.paste(board, (190 * column + 95 - board.width // 2, 190 * row + 5 + 20 * (row > 0)))
    (DOCS / "pictures/drafts.png").write_bytes(png_of(sheet))


if __name__ == "__main__":
    for path, scenario in examples().items():
        simtiles.show(scenario, png=path)
    with tempfile.TemporaryDirectory() as scratch:
        photograph_the_saga(scratch)
    with tempfile.TemporaryDirectory() as scratch:
        draw_drafts(Path(scratch))
