"""Words that must not mislead."""

import re
from pathlib import Path

import pytest

import simtiles
from simtiles.report.canvas import Canvas
from tests.support import command, quick_run, write


def test_an_infinite_estimate_is_not_called_missing():
    checked = '\n[[checks]]\nmetric = "attempts_per_win"\nmax = 5'
    out = command(
        "run --games 100", write("s.toml", Path("rarely-won.toml").read_text() + checked)
    ).out
    assert "It is at least 27" in out


@pytest.mark.slow
@pytest.mark.usefixtures("blank_charts")
def test_a_variant_is_not_described_by_its_first_level_alone():
    write("t.csv", "level,win_rate\na,0.8\nb,0.3")
    found = simtiles.tune("pack.toml", ["move_limit=5..40"], targets="t.csv", workers=1)
    assert (
        "move limit changed on each level in its own way"
        in (found.run.path / "report.html").read_text()
    )
    write("levels/b.toml", "move_limit = 9\ngoals.score = 2000")
    write(
        "p.toml",
        'game = "match3"\ngames = 300\nlevels = "levels/*"\nvariants.more.add.move_limit = 5',
    )
    assert (
        "With more (5 more moves)"
        in (quick_run("p.toml", report=True).path / "report.md").read_text()
    )


@pytest.mark.slow
@pytest.mark.usefixtures("blank_charts")
def test_the_bottleneck_chart_is_a_share_of_losses(monkeypatch):
    axes, finish = {}, Canvas.finish

    def noting(canvas, figure, name, title, caption, x="", y=""):
        axes[name] = x
        return finish(canvas, figure, name, title, caption, x, y)

    monkeypatch.setattr(Canvas, "finish", noting)
    quick_run("one.toml", games=100, overrides={"goals.collect.a": 20}, report=True)
    assert axes["bottleneck"] == "share of losses"


def test_points_and_percent_are_told_apart():
    command("check pack.toml --save-baseline b.json")
    out = command("check pack.toml --baseline b.json --set move_limit=18").out
    assert re.search(r"change -\d+ ±\d+ pts, which is -\d+\.\d% of it", out)


def test_compare_spends_its_screen_on_what_is_clear():
    write("s.toml", 'game = "match3"\ngames = 300\nvariants.v.bomb_radius = 1')
    assert "pair_rainbow" not in command("compare s.toml").out
    unclear = [line for line in command("compare s.toml --all").out.splitlines() if "pair_" in line]
    assert unclear and not any("%" in line for line in unclear if "unclear" in line)


def test_a_games_length_alone_makes_nothing_frequent_or_rare():
    write("long.toml", 'game = "match3"\ngames = 200\nrules.move_limit = 1000')
    assert "Dead boards" not in command("run long.toml").out
    assert "almost never" not in command("run long.toml --games 20000 --set move_limit=2").out


def test_frozen_bubble_shows_one_coming_bubble():
    rows = ["0 0 1 1 2 2 3 3", *("- " * (8 - row % 2) for row in range(1, 10))]
    scenario = {"game": "bubble", "levels": write("levels.txt", "\n".join(rows))}
    assert simtiles.load(scenario).setups[0].rules.queue == 1
