"""What levels' reports cost: `python -m tests.bench.reports`. Exits 1 on a miss."""

import shutil
import statistics
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from playwright.sync_api import sync_playwright

import simtiles
from tests.bench.scale import SCENARIOS, measure
from tests.bench.sides import report
from tests.synthetic import write_pack


def at_most(name, value, unit, most):
    return report(name, f"{value:8.2f} {unit}", most, value <= most)


def cost_of_heat(name, **options):
    """CPU time of a whole run with heat maps and extra moves, over that without."""
    scenario, ratios = simtiles.load(SCENARIOS / f"{name}.toml", **options), []
    for turn in range(6):
        seconds = {}
        for heat in (True, False)[:: 1 if turn % 2 else -1]:
            with tempfile.TemporaryDirectory() as out:
                began = time.process_time()
                bare = replace(scenario, heat=heat, source=None)
                simtiles.run(bare, out=out, workers=1, report=False)
                seconds[heat] = time.process_time() - began
        ratios.append(seconds[True] / seconds[False])
    label = " ".join([name, *options.get("bots", ())])
    return at_most(f"heat, {label}", statistics.median(ratios[1:]), "x", 1.25)


def seconds_to_open(page):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        times = []
        for _ in range(3):
            tab, began = browser.new_page(), time.monotonic()
            tab.goto(page.as_uri())
            tab.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
            times.append(time.monotonic() - began)
            tab.close()
    return statistics.median(times)


def reports(folder):
    measure(folder, "run", SCENARIOS / "saga.toml", "--targets", SCENARIOS / "saga-targets.csv")
    seconds = statistics.median(measure(folder, "report", "reports/saga")[0] for _ in range(3))
    yield at_most("the saga's report", seconds, "s", 10)
    yield at_most("  its size", (folder / "reports/saga/report.html").stat().st_size / 1e6, "MB", 3)
    pack = write_pack(folder, 3000, "[bots.greedy]\n[bots.random]\n")
    measure(folder, "run", pack, "--games", 200, "--targets", "targets.csv")
    page = folder / "reports/pack/report.html"
    yield at_most("3,000 levels, two bots: size", page.stat().st_size / 1e6, "MB", 20)
    yield at_most("  to open", seconds_to_open(page), "s", 3)


def heat(_):
    yield cost_of_heat("saga", games=200)
    for bot in ("greedy", "random"):
        yield cost_of_heat("saga", games=4000, bots=[bot], variants=["base"])
    yield cost_of_heat("match3-levels", games=300)
    yield cost_of_heat("bubble-levels", games=300)
    yield cost_of_heat("minesweeper", games=500)


PARTS = {"reports": reports, "heat": heat}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        results = [met for part in sys.argv[1:] or PARTS for met in PARTS[part](Path(scratch))]
    sys.exit(int(not all(results)))
