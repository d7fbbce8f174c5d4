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
    assert codes == [0, 0, 0, 0, 0, 0, 1]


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


def test_the_cookbook_quotes_its_levels_and_each_can_be_won():
    page = (ROOT / "docs/elements.md").read_text("utf-8")
    quoted = re.findall(r"```toml\n([^`]*)```\n\n\[!.*\]\(\.\./(.*)\)", page)
    assert len(quoted) == len(blocks("docs/elements.md", "toml"))
    for text, file in quoted:
        assert set(text.splitlines()) <= set((ROOT / file).read_text().splitlines()), file
    run = simtiles.run(ROOT / "scenarios/cookbook/pack.toml", games=100, workers=1, report=False)
    assert not any(setup.game.concerns(setup.rules) for setup in run.scenario.setups)
    for level, rate in run.summary.filter(metric="win_rate").select("level", "mean").rows():
        assert rate > 0 and f"levels/{level}.toml)" in page


def test_the_example_scenario():
    assert (
        command(f"run {write('s.toml', *blocks('docs/scenarios.md', 'toml'))} --games 9").code == 0
    )


def test_the_example_checks():
    shutil.copytree(ROOT / "scenarios/tutorial", ".", dirs_exist_ok=True)
    write("pack.toml", Path("pack.toml").read_text() + "".join(blocks("docs/ci.md", "toml")))
    assert command("check pack.toml --save-baseline baseline.json").code == 0
    code, out, _ = command("check pack.toml --baseline baseline.json")
    assert code == 0 and "passed 11, failed 0, undecided 0, skipped 0" in out


def test_the_example_bot_beats_the_random_one():
    write("my_bots.py", *blocks("docs/own-bots.md", "python"))
    write("my.toml", *blocks("docs/own-bots.md", "toml"))
    assert command("run my.toml --plugin my_bots.py --games 300").code == 0
    random, patient = simtiles.open_run("reports/my").summary.filter(metric="moves").to_dicts()
    assert patient["low"] > random["high"]


def test_the_example_level_reader():
    write("reader.py", *blocks("docs/own-files.md", "python"))
    write("1.txt", *blocks("docs/own-files.md", "text"))
    write("s.toml", "game = 'match3'\nlevels = '*.txt'\nlevel_format = 'our_format'")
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
