"""Levels' pages, as a designer meets them."""

import shutil
from pathlib import Path

import pytest

import simtiles
from tests.support import quick_run, write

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
    assert watched.locator("output").inner_text().startswith(f"move 1: {first['move']},")
    assert watched.locator(".move").count() == 1
    watched.get_by_role("button", name="Next move").click()
    assert watched.locator("output").inner_text().startswith("move 2: ")
    watched.get_by_role("slider").press("End")
    assert watched.locator("output").inner_text() == (
        "Lost after 20 moves: the move limit was reached. "
        f"Still short of {last['goals_left']['jelly']} jelly."
    )
    watched.get_by_role("button", name="Back").click()
    assert f"score {last['score']:,}" in watched.locator("output").inner_text()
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
