import html
import os
import re
import shlex
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from PIL import Image

import simtiles
from simtiles.builtin import NAMES
from simtiles.report.words import interval, markdown
from tests.support import cli, quick_run, write

TITLE = "<b>50% & $x_1$ | 万圣</b>"
GITHUB = MarkdownIt("commonmark").enable(["table", "strikethrough"])


@pytest.mark.slow
def test_users_text_stays_text():
    name = f"-{TITLE} `x` \\frac{{ [a](b) " + "long " * 20 + "\U000e0101"
    text = f"""game = "tapmerge"\ngames = 200\ntitle = '{TITLE}'\n[variants.'{name}']\nenergy = 9
[bots.'$[red]_']\nkind = "random"\n[bots.greedy]\n[[checks]]\nmetric = "moves"\nmax = 1"""
    code, out, _ = cli(
        "check", write("s.toml", text), "--junit", "j.xml", "--markdown", "s.md", "--workers", 1
    )
    assert code == 1 and TITLE in out and "$[red]_" in out
    assert ElementTree.parse("j.xml").find("testsuite").get("name") == TITLE
    page = Path("reports/s/report.html").read_text()
    for shown in (
        page,
        *(GITHUB.render(Path(path).read_text()) for path in ("reports/s/report.md", "s.md")),
    ):
        assert re.search(rf">[^<]*{re.escape(TITLE)}</(h2|p)>", html.unescape(shown))
        assert (
            "<b>" not in shown
            and not re.search('<a [^>]*href=(?!"?#)', shown)
            and name in html.unescape(shown)
        )
    commands = [
        html.unescape(command) for command in re.findall(r"<pre>(simtiles replay.*?)</pre>", page)
    ]
    assert len(commands) == 16
    os.chdir("reports/s")
    assert all("Verified" in cli(*shlex.split(command)[1:]).out for command in commands[4:8])


@given(st.text("\\`*_[]()<>|$&#~!-+=.:;@1a ", min_size=1).map(str.strip).filter(bool))
def test_any_text_survives_markdown(text):
    shown = (
        GITHUB.render(f"- {markdown(text)}")
        .removeprefix("<ul>\n<li>")
        .removesuffix("</li>\n</ul>\n")
    )
    assert "<" not in shown and html.unescape(shown) == text


@pytest.mark.slow
def test_the_games_to_watch_are_the_extremes_and_the_report_rebuilds_from_the_parts():
    run = quick_run(
        {"game": "match3", "games": 300, "rules": {"colors": 5}}, out="out", report=True
    )
    page, games = Path("out/report.html").read_text(), run.games.collect()
    picked = [
        games.row(int(game), named=True) for game in re.findall(r"replay \. --game (\d+)", page)
    ]
    assert [row["score"] for row in picked[:3]] == games["score"].sort().gather(
        [0, 150, 299]
    ).to_list()
    assert picked[3]["max_combo"] == games["max_combo"].max()
    assert "colors = 5" in page and run.digest in page
    shutil.rmtree("out/charts")
    for name in ("report.html", "summary.csv"):
        Path("out", name).unlink()
    assert cli("report", "out").code == 0
    assert Path("out/report.html").read_text() == page
    assert {"spawn_rates", "combo", "score", "survival"} <= {
        path.stem for path in Path("out/charts").iterdir()
    }


@pytest.mark.slow
@pytest.mark.parametrize(
    "scenario",
    [
        {"game": "tapmerge", "variants": {f"v{n}": {"energy": n} for n in range(1, 100)}},
        {"game": "match3", "rules": {"time_limit": 1}, "variants": {"v": {"goals": {"score": 1}}}},
        {
            "game": "minesweeper",
            "games": 1,
            "rules": {"mines": 81},
            "variants": {"v": {"mines": 0}},
        },
    ],
    ids=["100 variants", "no moves", "one game"],
)
def test_reports_of_odd_runs(scenario):
    assert (
        "<img"
        in (quick_run({"games": 20} | scenario, report=True).path / "report.html").read_text()
    )


@pytest.mark.slow
def test_sweeps_and_tuning_have_their_charts():
    scenario, options = {"game": "tapmerge", "games": 50}, {"workers": 1}
    for vary in (["refill_weights=uniform,falling"], ["energy=3..5", "opening_max=4,5"]):
        assert (simtiles.sweep(scenario, vary, **options).path / "charts/sweep_1.png").exists()
    run = simtiles.tune(scenario, ["energy=3..5"], ["moves>=99", "score>=1"], **options).run
    assert (run.path / "charts/tune_1.png").exists() and not (
        run.path / "charts/sweep_1.png"
    ).exists()


@pytest.mark.slow
@pytest.mark.parametrize("game", NAMES)
def test_replays_as_text_and_as_an_animation(game):
    scenario = write("s.toml", f"game = '{game}'\nmax_moves = 40\n[bots.scripted]")
    trace = simtiles.replay(scenario, game=1)
    rounds = sum(len(move["rounds"]) for move in trace["moves"])
    text = cli("replay", scenario, "--game", 1).out
    assert text.count(". Round ") == rounds
    assert text.count("[") == sum(
        len(r["cleared"] + r.get("dropped", [])) for m in trace["moves"] for r in m["rounds"]
    )
    assert cli("replay", scenario, "--game", 1, "--gif", "game.gif").code == 0
    assert Image.open("game.gif").n_frames == rounds + len(trace["moves"]) + 2


def test_numbers_show_as_many_digits_as_their_interval_supports():
    assert interval(17.50912, 17.45, 17.57) == "17.51 ±0.06"
    assert interval(3117.7, 3090, 3145) == "3,118 ±28"
    assert interval(0, 0, 0.037, "share") == "0% (0% to 4%)"
    assert interval(None, None, None) == "n/a"
