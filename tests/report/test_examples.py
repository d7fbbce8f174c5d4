"""The shipped examples' reports: on a phone and a desktop, and every command that they print."""

import html
import os
import re
import shlex
import shutil
from pathlib import Path

import pytest

import simtiles
from tests.support import ROOT, cli

pytestmark = pytest.mark.slow
FEW = "--games 25"
EXAMPLES = {
    **{name: f"run {name}.toml {FEW}" for name in ("match3", "tapmerge", "minesweeper", "bubble")},
    "saga": f"run saga.toml --targets saga-targets.csv {FEW} --bot greedy --bot random",
    "levels": f"run match3-levels.toml {FEW}",
    "episode": f"run episode.toml {FEW}",
    "blocks": "run blocks/blocks.toml --plugin blocks/blocks.py --games 4",
    "journey": f"journey episode-week.toml {FEW} --set journey.players=500",
    "deals": "deals tutorial/pack.toml --deals 10 --tries 4 --kindest 1",
    "suggest": "suggest tutorial/pack.toml --level 3-cellar --target win_rate=0.2..0.4 --games 100",
}
# Text that runs out of its cell or off the page, and figures that are too small to read.
FAULTS = """() => {
  const found = [], shown = (each) => each.checkVisibility();
  if (document.documentElement.scrollWidth > innerWidth) found.push("the page scrolls sideways");
  for (const cell of [...document.querySelectorAll("td, th, li, h4, figcaption")].filter(shown)) {
    const box = cell.getBoundingClientRect(), text = document.createRange();
    text.selectNodeContents(cell);
    const ink = text.getBoundingClientRect();
    const out = Math.max(ink.right - Math.min(box.right, innerWidth), box.left - ink.left);
    if (ink.width && box.width > 1 && out > 1) found.push(cell.textContent);
  }
  const words = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  for (let node; (node = words.nextNode()); ) {
    if (!node.parentElement.matches("td") || !shown(node.parentElement)) continue;
    for (const figure of node.data.matchAll(/(?<=^|[\\s(±])[0-9][0-9.,]+%?\\)?/g)) {
      const digits = document.createRange();
      digits.setStart(node, figure.index);
      digits.setEnd(node, figure.index + figure[0].length);
      if (digits.getClientRects().length > 1) found.push(`${figure[0]} is split`);
    }
  }
  for (const image of [...document.images].filter(shown))
    if (!image.naturalWidth || image.clientWidth < 320) found.push(image.alt);
  return found;
}"""


@pytest.fixture(scope="module")
def tab(browser):
    """One page for all, since opening one takes as long as a report. With all that it has said."""
    page, noise = browser.new_page(), []
    for event in ("console", "pageerror", "request"):
        page.on(event, lambda what: noise.append(getattr(what, "url", what)))
    return page, noise


@pytest.mark.slow
@pytest.mark.parametrize("name", EXAMPLES)
def test_nothing_is_clipped_or_fetched_and_each_command_runs_after_a_move(name, tab, monkeypatch):
    monkeypatch.setattr("simtiles.journeys.figures._PLAYERS_OF_A_DRAW", 20)
    os.chdir(shutil.copytree(ROOT / "scenarios", "project"))
    assert cli(*EXAMPLES[name].split(), "--workers", 1, "--out", "out").code == 0
    os.chdir("..")
    os.chdir(Path("project").rename("moved here") / "out")
    alone = Path(shutil.copy("report.html", "../..")).resolve().as_uri()
    page, noise = tab
    for width in (1280, 390):
        page.goto("about:blank")
        page.set_viewport_size({"width": width, "height": 800})
        noise.clear()
        page.goto(alone)
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        page.evaluate(
            "document.querySelectorAll('tr').forEach(r => r.style.contentVisibility = 'visible')"
        )
        assert page.evaluate("innerWidth") == width and page.evaluate(FAULTS) == []
        assert (
            page.locator("img").count()
            == len(list(Path("charts").iterdir()))
            >= 7 - (name == "blocks")
        )
        if page.locator("#levels a").count():
            page.locator("#levels a").last.click()
            assert page.evaluate(FAULTS) == []
        assert [each for each in noise if not str(each).startswith("data:")] == [alone]

    printed = re.findall("<pre>(simtiles .*?)</pre>", Path("report.html").read_text("utf-8"))
    *replays, again = dict.fromkeys(map(html.unescape, printed))
    assert replays and again in Path("report.md").read_text("utf-8")
    for line in replays:
        code, out, _ = cli(*shlex.split(line)[1:], "--json")
        assert code == 0 and '"moves"' in out, line
    assert cli(*shlex.split(again)[1:], "--workers", 1, "--no-report").code == 0
    assert simtiles.open_run("again").digest == simtiles.open_run(".").digest


def test_the_check_sees_a_clipped_figure(browser):
    page = browser.new_page()
    page.set_content("<table style='table-layout:fixed;width:40px'><td><nobr>12.5% ±1.5</table>")
    assert page.evaluate(FAULTS) == ["12.5% ±1.5"]
