"""Each kind of report: on a phone and a desktop, and every command that it prints."""

import html
import json
import os
import re
import shlex
import shutil
from pathlib import Path
from urllib.parse import quote

import pytest

import simtiles
from tests.support import ROOT, cli

pytestmark = pytest.mark.slow
FAULTS = Path(__file__).with_name("faults.js").read_text("utf-8")
WIDE = "<svg xmlns='http://www.w3.org/2000/svg' width='1200' height='400'/>"
PACK, RANGE = "tutorial/pack.toml", "--target win_rate=0.2..0.6"
# For each kind of page: its command, and words of its title.
EXAMPLES = {
    "match3": ("run match3.toml", "Arcade"),
    "tapmerge": ("run tapmerge.toml --bot random --bot casual", "Tap-merge"),
    "minesweeper": ("run minesweeper.toml --bot novice", "Minesweeper"),
    "bubble": ("run bubble-episode.toml --level 8 --level 12", "Bubble"),
    "pack": (f"run {PACK} --targets tutorial/targets.csv", "First episode"),
    "blocks": ("run blocks/blocks.toml --plugin blocks/blocks.py --games 4", "lock"),
    "journey": ("journey episode-week.toml --set journey.players=500 --games 25", "Who finishes"),
    "deals": (f"deals {PACK} --deals 20 --tries 6", "luck of the deal"),
    "suggest": (f"suggest {PACK} --level 3 {RANGE} --games 100", "Suggestions for 3-cellar"),
    "generate": (
        f"generate {PACK} --target moves=0..1 --count 2 --into new --games 40",
        "2 new levels",
    ),
    "tune": (f"tune {PACK} --vary move_limit=5..12 --target win_rate=0.5..0.8 --level 2", "Tuning"),
    "sweep": ("sweep match3.toml --vary colors=5..7 --bot random", "A sweep of colors"),
    "check": ("check ci.toml --baseline ci-baseline.json", "checks fail"),
    "train": (f"train {PACK} --level 5 --save w.json --rounds 1", "New weights"),
    "calibrate": (
        "calibrate saga.toml --data saga-synthetic-players.csv --bot greedy "
        "--variant base --games 100",
        "How well the bots predict",
    ),
}


@pytest.fixture(scope="module")
def tab(browser):
    """One page for all, since opening one takes as long as a report. With all that it has said."""
    page, noise = browser.new_page(), []
    for event in ("console", "pageerror", "request"):
        page.on(event, lambda what: noise.append(getattr(what, "url", what)))
    return page, noise


@pytest.mark.parametrize("name", EXAMPLES)
def test_it_can_be_read_and_each_command_does_its_job_after_a_move(name, tab, monkeypatch):
    monkeypatch.setattr("simtiles.journeys.figures._PLAYERS_OF_A_DRAW", 20)
    line, title = EXAMPLES[name]
    os.chdir(shutil.copytree(ROOT / "scenarios", "project"))
    for file in (*Path().glob("*.toml"), Path(PACK)):
        file.write_text(re.sub(r"(?m)^games = [\d_]+", "games = 60", file.read_text()))
    Path("ci.toml").write_text(Path("ci.toml").read_text() + "[rules]\ntile_score = 20")
    assert cli(*line.split(), "--workers", 1, "--out", "out").code == (
        name in ("check", "generate")
    )
    os.chdir("..")
    project = Path("project").rename("moved here").resolve()
    alone = Path(shutil.copy(project / "out/report.html", ".")).resolve()

    page, noise = tab
    for width in (1280, 390):
        page.goto("about:blank")
        page.set_viewport_size({"width": width, "height": 800})
        noise.clear()
        page.goto(alone.as_uri())
        assert title in page.locator("h1").inner_text()
        if not line.startswith("run"):
            assert page.locator("#next").is_visible()
            assert page.evaluate("document.documentElement.scrollHeight") < 8000
        read_every_page(page)
        assert [each for each in noise if not str(each).startswith("data:")] == [alone.as_uri()]

    monkeypatch.setattr("simtiles.report.build.write_report", lambda *_: None)
    printed = re.findall("<pre>(simtiles .*?)</pre>", alone.read_text("utf-8"))
    commands = [shlex.split(each)[1:] for each in dict.fromkeys(map(html.unescape, printed))]
    os.chdir(project / "out")
    assert {"replay", "check" if name == "check" else "run"} <= {words[0] for words in commands}
    for number, words in enumerate(commands):
        if words[0] == "replay":
            code, out, _ = cli(*words, "--json")  # which exits 4 if it is not the stored game
            assert code == 0 and json.loads(out)["game"] == int(value_of("--game", words))
        else:
            os.chdir(shutil.copytree(project, project.with_name(f"copy {number}")) / "out")
            before = simtiles.open_run(project / "out")
            RESULTS[words[0]](words, cli(*words, "--workers", 1).code, before)
            os.chdir(project / "out")


def read_every_page(page):
    """Of the levels' pages, the first and the last."""
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    page.add_style_tag(content="tr { content-visibility: visible !important }")
    names = page.evaluate("[...document.querySelectorAll('#pages > *')].map(each => each.id)")
    levels = [name for name in names if name.startswith("level-")]
    for name in ("top", *(name for name in names if name not in levels[1:-1])):
        page.evaluate("name => { location.hash = name }", name)
        page.evaluate("dispatchEvent(new Event('hashchange'))")
        assert page.evaluate(FAULTS) == [], name


def value_of(flag, words):
    return words[words.index(flag) + 1]


def rules_of(scenario, level):
    return next(setup.rules for setup in scenario.setups if setup.level == level)


def ran(words, code, before):
    after = simtiles.open_run(value_of("--out", words))
    assert code == 0
    if words[1] == ".":
        assert after.digest == before.digest
    elif "--set" in words:
        assert {setup.rules.colors for setup in after.scenario.setups} == {6}
    else:
        assert after.scenario.names("level") == simtiles.load(words[1]).names("level")


def suggested(words, code, before):
    after = simtiles.open_run(value_of("--out", words)).table("suggestions")
    if "--pick" not in words:
        assert set(after["level"]) == {value_of("--level", words)}
        assert after["before"][0] != after["after"][0]
        return
    row = before.table("suggestions").row(int(value_of("--pick", words)) - 1, named=True)
    edited = rules_of(simtiles.load(words[1]), row["level"])
    assert code == 0 and edited != before.scenario.setups[0].rules
    shutil.copy(before.path / row["file"], f"../tutorial/levels/{row['level']}.toml")
    assert rules_of(simtiles.load(words[1]), row["level"]) == edited


def tuned(words, code, before):
    if "--write" not in words:
        found = simtiles.open_run("tune").manifest["study"]["outcomes"]
        assert [row["level"] for row in found] == before.scenario.names("level")
        return
    best = before.scenario.setups[-1]
    assert code == 0 and best.rules != before.scenario.setups[0].rules
    assert rules_of(simtiles.load(words[1]), best.level) == best.rules


def checked(words, code, before):
    assert code == 1 and cli(*words[: words.index("--save-baseline")], "--workers", 1).code == 0


def journeyed(words, code, before):
    table = simtiles.open_run(value_of("--out", words)).table("journey")
    assert code == 0 and set(table["variant"]) == {"journey.lives=5", "journey.lives=7"}


def dealt(words, code, before):
    deals = list(map(json.loads, Path("kind.jsonl").read_text().splitlines()))
    assert code == 0 and [deal["level"] for deal in deals] == [value_of("--level", words)] * 20


def calibrated(words, code, before):
    scenario = Path(words[1])
    scenario.write_text('players = "saga-players.json"\n' + scenario.read_text())
    assert code == 0 and simtiles.load(scenario).players.levels == 15


def trained(words, code, before):
    assert code == 0 and ["rounds", 2] in simtiles.open_run(".").manifest["flags"]


def generated(words, code, before):
    after = simtiles.open_run("generate").scenario
    assert code != 2 and after.seed != before.scenario.seed and len(after.setups) == 2


RESULTS = {
    "run": ran,
    "suggest": suggested,
    "tune": tuned,
    "check": checked,
    "journey": journeyed,
    "deals": dealt,
    "calibrate": calibrated,
    "train": trained,
    "generate": generated,
}


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        ("<table style='table-layout:fixed;width:40px'><td><nobr>1% ±1 or so</table>", "clipped"),
        ("<p style='width:20px;overflow-wrap:anywhere'>move_limit", "move_limit is split"),
        ("≥ ≥ 0%", "≥ ≥"),
        ("≤ inf", "inf"),
        ("2% ±3", "passes its end"),
        ("<div class=player><button>Play</button></div>", "Play is too small"),
        (f"<img alt=chart width=9 src='data:image/svg+xml,{quote(WIDE)}'>", "chart is too small"),
        ("<a href=#gone>it</a>", "leads nowhere"),
    ],
)
def test_the_check_sees_each_fault(content, fault, tab):
    page, _ = tab
    page.goto("about:blank")
    page.set_content(f"<main>{content}</main>")
    (found,) = page.evaluate(FAULTS)
    assert fault in found


@pytest.mark.usefixtures("blank_charts")
@pytest.mark.parametrize(
    ("line", "printed", "unprinted"),
    [
        ("check ci.toml --baseline ci-baseline.json --set tile_score=20", "check", "--save"),
        ("sweep match3.toml --vary tile_score=1,2 --variant five_colors", "five_colors", "base"),
        (
            "tune studio.toml --level 3 --vary bomb_radius=1,4 --target score=0..99999",
            "",
            "--write",
        ),
        ("deals minesweeper.toml --level 1 --bot novice --deals 20 --tries 9", "--variant", "?"),
    ],
)
def test_a_next_step_keeps_to_what_was_played(line, printed, unprinted):
    shutil.copytree(ROOT / "scenarios", ".", dirs_exist_ok=True)
    cli(*line.split(), "--workers", 1, "--out", "out", *["--games", 50] * ("deals" not in line))
    steps = Path("out/report.md").read_text().partition("## What to do next")[2].partition("##")[0]
    assert printed in steps and unprinted not in steps
