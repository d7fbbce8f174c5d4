"""What the docs show must work as it is written."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
import tomlkit

import simtiles
from tests.support import ROOT, cli, command, write

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def blocks(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    return [body for kind, body in BLOCK.findall(text) if kind == language]


def squeezed(text):
    return " ".join(text.split())


@pytest.mark.slow
@pytest.mark.usefixtures("blank_charts")
def test_the_tutorial():
    shutil.copytree(ROOT / "scenarios/tutorial", ".", dirs_exist_ok=True)
    page, shown, codes = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8"), "", []
    for block in BLOCK.finditer(page):
        language, lines = block[1], block[2].splitlines()
        if language == "sh":
            code, out, err = cli(*shlex.split(block[2])[1:])
            shown = squeezed(f"{out} {err} {Path('reports/pack/report.md').read_text('utf-8')}")
            codes.append(code)
        elif language == "text":
            assert [line for line in lines if squeezed(line) not in shown] == []
        else:
            file = Path(re.findall(r"`([\w/-]+\.toml)`", page[: block.start()])[-1])
            old, new = ("\n".join(x[1:] for x in lines if x[0] != other) for other in "+-")
            assert file.read_text().count(old) == 1
            file.write_text(file.read_text().replace(old, new))
    assert codes == [0, 0, 0, 0, 0, 0, 0, 1]


def test_the_readmes_level_and_scenario():
    level, scenario = blocks("README.md", "toml")
    write("levels/vases.toml", level)
    run = simtiles.run(write("my.toml", scenario), games=100, workers=1, report=False)
    assert run.summary.filter(metric="vase_broken")["mean"].item() > 1
    for line in blocks("README.md", "sh")[-1].splitlines():
        assert command(line.partition("#")[0].removeprefix("simtiles")).code == 0
    assert Path("levels/vases.toml").read_text() != level


def test_the_example_game():
    game, checking = blocks("docs/own-games.md", "python")
    write("pig.py", game)
    write("pig.toml", blocks("docs/own-games.md", "toml")[0])
    assert command("run pig.toml --plugin pig.py").code == 0
    random, careful = simtiles.open_run("reports/pig").summary.filter(metric="win_rate").to_dicts()
    assert careful["low"] > random["high"]
    printed = []
    exec(checking, {"print": printed.append})
    assert printed == [[]]


def test_the_example_journey():
    rest = "[bots.casual]\nkind = 'greedy'\n[bots.expert]\nkind = 'greedy'\n[variants.kind]\n"
    rest += "[variants.one_booster]\n[variants.three_boosters]\n"
    top = "game = 'match3'\ngames = 50\n[rules]\nmove_limit = 5\ngoals.score = 900\n"
    write("s.toml", top + rest + "".join(blocks("docs/journeys.md", "toml")))
    code, out, _ = command("journey s.toml --set journey.players=100")
    assert code == 0 and "Under three_lives" in out


@pytest.mark.parametrize(
    "level", blocks("docs/elements.md", "toml"), ids=lambda text: text.split()[0]
)
def test_each_example_level_can_be_won(level):
    scenario = {"game": "match3", "levels": write("level.toml", level), "bots": {"greedy": {}}}
    scenario["rules"] = {"move_limit": 25, "colors": 5}
    run = simtiles.run(scenario, games=100, workers=1, report=False)
    assert not run.scenario.game.concerns(run.scenario.setups[0].rules)
    assert run.summary.filter(metric="win_rate")["mean"].item() > 0


def test_the_example_scenario_with_the_example_checks():
    (scenario,), (checks,) = blocks("docs/scenarios.md", "toml"), blocks("docs/ci.md", "toml")
    code, out, _ = command(f"check {write('s.toml', scenario + checks)}")
    assert "share(seconds in 60..120)" in out and "from base" in out
    assert code == 0 and "passed 4, failed 0, undecided 0, skipped 0" in out


def test_the_example_bot_beats_the_random_one():
    write("my_bots.py", *blocks("docs/own-bots.md", "python"))
    write("my.toml", *blocks("docs/own-bots.md", "toml"))
    assert command("run my.toml --plugin my_bots.py --games 300").code == 0
    random, patient = simtiles.open_run("reports/my").summary.filter(metric="moves").to_dicts()
    assert patient["low"] > random["high"]


def test_the_example_level_reader():
    page = "docs/level-formats.md"
    write("reader.py", *blocks(page, "python"))
    scenario = tomlkit.parse(*blocks(page, "toml"))
    write(scenario["levels"].replace("*", "1"), *blocks(page, "text"))
    scenario["level_format"] = "our_format"
    write("s.toml", scenario.as_string())
    assert command("run s.toml --plugin reader.py --games 50").code == 0
    assert simtiles.open_run("reports/s").summary.filter(metric="crate_broken")["mean"].item() > 0


@pytest.mark.slow
def test_the_python_example(monkeypatch):
    """With few games, and the calibration on the quick bots alone."""
    shutil.copytree(ROOT / "scenarios", "scenarios")
    for name in ("match3", "saga"):
        scenario = tomlkit.parse(Path(f"scenarios/{name}.toml").read_text())
        scenario["games"] = 100
        scenario["bots"].pop("expert", None)
        write(f"scenarios/{name}.toml", scenario.as_string())
    monkeypatch.setattr("simtiles.report.build.write_report", lambda *_: None)
    names = {}
    exec(*blocks("docs/commands.md", "python"), names)
    assert names["trace"]["game"] == 7 and Path("level.png").exists()
    assert simtiles.verify(names["scenario"], "best.jsonl").passed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]
