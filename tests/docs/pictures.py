"""The docs' pictures: `python -m tests.docs.pictures` draws them again."""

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
    """Each level of the cookbook as a scenario, by the path of its picture."""
    return {
        DOCS / f"pictures/cookbook/{file.stem}.png": {
            "game": "match3",
            "rules": tomllib.loads(file.read_text()),
        }
        for file in sorted(ROOT.glob("scenarios/cookbook/levels/*.toml"))
    }


def photograph_the_saga(folder):
    scenario, targets = ROOT / "scenarios/saga.toml", ROOT / "scenarios/saga-targets.csv"
    run = simtiles.run(scenario, targets=targets, bots="greedy", variants="base", out=folder)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1200, "height": 830})
        page.goto((run.path / "report.html").as_uri() + "#level-04-garden-gate")
        page.screenshot(path=(path := DOCS / "pictures/level-page.png"))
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
