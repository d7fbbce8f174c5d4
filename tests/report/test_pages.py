"""Levels' pages, as a designer meets them."""

import io
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import simtiles
from simtiles.core.diagnosis import Heat
from simtiles.report.levels.heat import HeatMap
from tests.report.test_examples import FAULTS
from tests.support import ROOT, quick_run, write

FLAWED = """
move_limit = 20
goals.jelly = true
jelly = '''
0 0 0 0 0 0 0 0
0 0 0 0 0 0 0 0
0 0 1 1 1 1 0 0
0 0 1 1 1 1 0 0
0 0 1 1 1 1 0 0
0 0 0 0 0 0 0 0
0 0 0 0 0 0 0 0
2 0 0 0 0 0 0 2
'''
"""
HOSTILE = "3<i onclick=x> & `b` [c](d) *e*"


@pytest.fixture(scope="module")
def episode(tmp_path_factory):
    folder = tmp_path_factory.mktemp("episode")
    write(folder / "levels/1-easy.toml", "move_limit = 9\ngoals.score = 900")
    write(folder / "levels/2-corners.toml", FLAWED)
    write(folder / f"levels/{HOSTILE}.toml", "move_limit = 12\ngoals.score = 3000")
    top = "game = 'match3'\ntitle = '</script>'\nlevels = 'levels/*'\n[bots.greedy]"
    return quick_run(write(folder / "s.toml", top), games=300, report=True, out=folder / "out")


@pytest.mark.slow
def test_the_page_names_a_planted_flaw_and_markdown_holds_no_board(episode):
    text = (episode.path / "report.md").read_text()
    assert "Jelly is left most often in the bottom corners" in text
    assert "\\n" not in text and "0 0 1 1" not in text
    assert '<img alt="Survival, level ' in (episode.path / "report.html").read_text()
    assert episode.table("levels")["bottleneck"].to_list()[1:] == ["jelly", "score"]


@pytest.mark.slow
def test_in_a_browser_the_table_sorts_a_level_opens_and_a_game_steps(episode, browser):
    page, noise = browser.new_page(viewport={"width": 375, "height": 800}), []
    for event in ("console", "pageerror", "request"):
        page.on(event, lambda what: noise.append(getattr(what, "url", what)))
    alone = Path(shutil.copy(episode.path / "report.html", ".")).resolve().as_uri()
    page.goto(alone)

    def names():
        return page.locator("#levels tbody tr:visible a").all_text_contents()

    by_wins = episode.table("levels").sort("win_rate")["level"].to_list()
    assert names() == episode.scenario.names("level") != by_wins
    for expected in (by_wins, by_wins[::-1]):
        page.get_by_role("button", name="Win rate").click()
        assert names() == expected
    page.get_by_role("searchbox").fill("JELLY")
    level = page.locator("#level-2-corners")
    assert names() == ["2-corners"] and not level.is_visible()

    page.locator("#levels").get_by_role("link", name="2-corners").click()
    assert "bottom corners" in level.locator(".where").inner_text()
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    watched = level.locator("figure", has_text="A typical loss")
    game = int(watched.locator("pre").inner_text().split("--game ")[1].split()[0])
    first, *_, last = simtiles.replay(episode.scenario, game=game, level="2-corners")["moves"]
    opening = watched.locator(".board").screenshot()
    watched.get_by_role("button", name="Forward").click()
    assert watched.locator("output").inner_text().startswith(f"Move 1: swap {first['move']}.")
    assert watched.locator(".move").count() == 1
    watched.get_by_role("button", name="Next move").click()
    assert watched.locator("output").inner_text().startswith("Move 2: ")
    watched.get_by_role("slider").press("End")
    assert watched.locator("output").inner_text() == (
        "Lost after 20 moves: the move limit was reached. "
        f"Still short of {last['goals_left']['jelly']} layers of jelly."
    )
    watched.get_by_role("button", name="Back").click()
    assert f"Score {last['score']:,}" in watched.locator("output").inner_text()
    assert watched.locator(".board").screenshot() != opening
    assert [each for each in noise if not str(each).startswith("data:")] == [alone]


@pytest.mark.slow
def test_in_a_browser_without_scripts_every_page_can_be_read(episode, browser):
    page = browser.new_page(java_script_enabled=False)
    page.goto((episode.path / "report.html").as_uri())
    page.locator("#levels").get_by_role("link", name=HOSTILE).click()
    assert HOSTILE in page.locator("h2:visible").inner_text()
    page.get_by_role("link", name="Previous").click()
    left = episode.table("heat").filter(row=7, name="left_on_losses")["value"]
    bottom = page.locator(".heat:visible").first.locator("text").last.text_content().split()
    assert bottom == [f"{100 * left[0]:.0f}", f"{100 * left[7]:.0f}"]


@pytest.mark.slow
def test_in_a_browser_a_game_plays_by_itself_and_pauses(episode, browser):
    page = browser.new_page(viewport={"width": 390, "height": 800})
    page.clock.install()
    page.goto((episode.path / "report.html").as_uri() + "#level-2-corners")
    player = page.locator(".player:visible").first
    player.get_by_role("button", name="Play").click()
    page.clock.run_for(3000)
    player.get_by_role("button", name="Pause").click()
    step = int(player.get_by_role("slider").input_value())
    page.clock.run_for(3000)
    assert int(player.get_by_role("slider").input_value()) == step >= 3


def opened(browser, run, fragment=""):
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    page.goto((run.path / "report.html").resolve().as_uri() + fragment)
    return page


@pytest.mark.slow
@pytest.mark.usefixtures("blank_charts")
def test_in_a_browser_a_page_says_its_goal_and_only_its_own_elements(browser):
    run = quick_run(ROOT / "scenarios/episode.toml", levels=["9", "11"], games=60, report=True)
    page = opened(browser, run, "#level-11-hat")
    assert page.locator(".goal:visible").inner_text() == "To win, clear 4 gems within 22 moves."
    box, hat, gem = page.locator(".element:visible").all_inner_texts()
    assert hat.startswith("A hat never goes. Every third hit puts a gem on a random cell.")
    assert box.startswith("A box") and gem.startswith("A gem falls")
    assert page.locator(".where:visible").inner_text()
    text = page.locator("#level-11-hat").inner_text()
    assert not any(word in text for word in ("bush", "cupboard", "slot ="))


def test_a_heat_maps_red_does_not_depend_on_its_highest_share():
    def red(share):
        values = np.full((1, 1), share)
        heat = Heat("left", "", "", 1, 1, "lost")
        png = HeatMap(heat, values, values, values, values > 0, False, 1).png
        pixel = Image.open(io.BytesIO(png)).convert("RGBA").getpixel((0, 0))
        return pixel[0] - pixel[2]

    assert red(0.02) < 20 < 100 < red(0.78)


@pytest.mark.slow
@pytest.mark.usefixtures("blank_charts")
def test_in_a_browser_a_large_pack_flags_links_and_keeps_its_place(browser, monkeypatch):
    monkeypatch.setattr("simtiles.report.levels.pages._SMALL_PACK", 2)
    for number in range(1, 41):
        write(f"levels/{number}.toml", "move_limit = 5\ngoals.score = 300")
    write("levels/7.toml", "goals.score = 1500\ntime_limit = 0")
    write(
        "levels/9.toml",
        'move_limit = 5\ngoals.clear.steel = 1\nboard = ". . .\\nsteel . .\\n. . ."',
    )
    scenario = {"game": "match3", "levels": "levels/*", "max_moves": 10, "games": 40}
    page = opened(browser, run := quick_run(scenario, report=True))

    cut_off = round(40 * run.summary.filter(level="7", metric="end_capped")["mean"].item())
    findings = page.locator(".findings")
    assert 0 < cut_off < 40
    assert f"{cut_off} of the 40 of the random bot on level 7" in findings.inner_text()
    assert findings.get_by_role("link", name="9", exact=True).count()
    assert (
        "cut off"
        in page.locator(
            "#levels tr", has=page.get_by_role("link", name="7", exact=True)
        ).text_content()
    )
    assert page.evaluate(FAULTS) == []

    link = page.locator("#levels").get_by_role("link", name="33")
    link.scroll_into_view_if_needed()
    page.wait_for_timeout(200)
    top = link.bounding_box()["y"]
    link.click()
    text = page.locator("#level-33").inner_text()
    assert "simtiles replay" in text and "Games" not in text and "orange ring" not in text
    page.go_back()
    page.wait_for_timeout(400)
    assert link.bounding_box()["y"] == pytest.approx(top, abs=3)


@pytest.mark.slow
@pytest.mark.usefixtures("blank_charts")
def test_in_a_browser_a_study_tells_of_each_level_on_its_page(browser, monkeypatch):
    monkeypatch.setattr("simtiles.journeys.figures._PLAYERS_OF_A_DRAW", 20)
    pack = {
        "game": "match3",
        "games": 100,
        "levels": ROOT.as_posix() + "/scenarios/tutorial/levels/[35]*",
    }
    pack |= {"bots": {"casual": {"kind": "random"}, "expert": {"kind": "greedy"}}}
    week = {"players": 2000, "days": 3, "mix": {"casual": 0.5, "expert": 0.5}}
    pack |= {"journey": week, "variants": {"boosted": {"start_with": ["line"]}}}

    page = opened(browser, simtiles.journey(pack, workers=1))
    text = page.locator("main").inner_text()
    assert "of casual players" in text and "of expert players" in text
    assert "a line at the start" in text and "start_with" not in text
    assert (
        page.locator("h2:text('Stalls on each day') ~ table").first.locator("tbody tr").count() == 3
    )
    page.locator(".findings").get_by_role("link", name="3-cellar").first.click()
    assert "out of lives" in " ".join(page.locator(".note:visible").all_inner_texts())

    found = simtiles.deals(pack, bots="expert", variants="base", deals=20, tries=8, workers=1)
    page = opened(browser, found.run)
    assert page.locator("figure:visible", has_text="A harsh deal").locator(".board").count()
    page.locator(".findings a").first.click()
    notes = " ".join(page.locator(".note:visible").all_inner_texts())
    assert "with a kind deal" in notes and "two win rates differ by chance" in notes


@pytest.mark.slow
@pytest.mark.usefixtures("blank_charts")
def test_in_a_browser_a_draft_shows_its_goal_its_file_and_its_page(browser):
    shutil.copytree(ROOT / "scenarios/tutorial", ".", dirs_exist_ok=True)
    found = simtiles.generate(
        "pack.toml", "win_rate=0.1..0.9", into="new", count=1, games=100, workers=1
    )
    page = opened(browser, found.run)
    (file,) = Path("new").iterdir()
    card = page.locator("main figure").first
    assert "To win, " in card.inner_text() and file.as_posix() in card.inner_text()
    assert "10% to 90%" in page.locator("main").inner_text()
    card.get_by_role("link").click()
    assert page.locator("h2:visible").inner_text().startswith(file.stem)
