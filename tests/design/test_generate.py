"""New levels, and watching for saves."""

import threading
from itertools import islice
from pathlib import Path

import pytest

import simtiles
from simtiles.play.pool import Pool
from simtiles.stats.targets import read_target
from simtiles.studies.generate.distance import Gallery
from simtiles.studies.generate.drafts import Drafting
from simtiles.studies.generate.new_files import new_files_of
from tests.support import ROOT, command, scenario_of, write

SAGA = ROOT / "scenarios/saga.toml"


def test_distance_by_hand():
    gallery = Gallery()
    gallery.add("old", [["x", "", ""], ["x", "", "#"]])
    assert gallery.nearest([["", "", "x"], ["#", "", "x"]]) == ("old", 0)  # its mirror image
    assert gallery.nearest([["x", "y", ""], ["x", "", "#"]]) == ("old", 1 / 4)
    assert gallery.nearest([["x", ""], ["x", ""]]) == ("old", 1 / 4)  # it lacks one open cell


@pytest.mark.parametrize("name", ["saga", "episode", "blast"])
def test_drafts_are_mirrored_sound_and_unlike_each_other(name):
    pack = simtiles.load(ROOT / f"scenarios/{name}.toml", variants="base", bots="greedy")
    aims, limits = [read_target("win_rate=0.5", pack)], [s.limit_to_win for s in pack.setups]
    with Pool(workers=1) as pool:
        drafting = Drafting(pack, pool, new_files_of(pack))
        drafts = [drafting.draft(str(n), n, aims) for n in range(5)]
        assert not any(drafting.fault_of(draft.scenario, aims) for draft in drafts)
    for rules in (draft.scenario.setups[0].rules for draft in drafts):
        grids = (text for text in (rules.board, rules.cover, rules.floor) if text)
        assert all(row.split() == row.split()[::-1] for grid in grids for row in grid.split("\n"))
        assert rules.named_goals and not pack.game.concerns(rules)
        assert min(limits) <= rules.move_limit <= max(limits)
    assert len({draft.theme for draft in drafts}) == 5


ROWS = ". . . . . . .\n" * 5


@pytest.mark.parametrize(
    ("last_row", "rules", "fault"),
    [
        (". .+fuse4 . . . .+fuse4 .", {}, ""),
        (". .+fuse4 . . . .+fuse16 .", {}, "its fuse takes no part in its games"),
        ("crate # . . . . .\n# # . . . . .", {}, ""),
        (
            "# # . . . . .\ncrate # . . . . .",
            {"specials": []},
            "its crate takes no part in its games",
        ),
        (
            "cake99 cake99 . . . . .\ncake99 cake99 . . . . .",
            {},
            "its cake takes no part in its games",
        ),
        (". . . . . . .", {"spawn": {"late": {"piece": "fruit", "every": 50}}}, ""),
        (". . . . . . .", {"spawn": {"off": {"piece": ".+fuse", "total": 0}}}, ""),
        (". . . . . . .", {"goals": {"pairs": {"rainbow_rainbow": 1}}}, "it stalls, or nearly"),
    ],
)
def test_a_draft_s_faults(last_row, rules, fault):
    level = {"move_limit": 11, "goals": {"score": 10**6}, "board": ROWS + last_row} | rules
    scenario = scenario_of("match3", level, "greedy")
    aims = [read_target("win_rate=0.5", scenario)]
    with Pool(workers=1) as pool:
        assert Drafting(scenario, pool, new_files_of(scenario)).fault_of(scenario, aims) == fault


def test_things_that_are_a_cell_apart_look_alike():
    def board(*cells):
        return [["x" * ((r, c) in cells) for c in range(9)] for r in range(9)]

    gallery = Gallery()
    gallery.add("old", board((7, 1), (7, 7)))
    assert gallery.nearest(board((8, 1), (8, 7)))[1] == 1
    assert gallery.likeness(board((8, 1), (8, 7))) > 0.6 > gallery.likeness(board((3, 3), (3, 5)))


@pytest.mark.slow
def test_each_row_becomes_a_level_that_meets_its_target_and_no_file_is_replaced():
    write("next.csv", "Next episode\nLevel;Win rate\n16-Übung;60%\n17;27..33%\n".encode("cp1252"))
    options = {"bots": "greedy", "games": 1500, "workers": 1, "report": False}
    found = simtiles.generate(SAGA, targets="next.csv", into="new", **options)
    assert found.written == [Path("new/16-Übung.toml"), Path("new/17.toml")]
    assert found.table["distance"].min() >= 0.5
    assert all((found.run.path / file).exists() for file in found.table["file"])
    write("s.toml", SAGA.read_text().replace("saga/*.toml", "new/*.toml").replace("targets =", "#"))
    again = simtiles.measure(
        "s.toml", bots="greedy", variants="base", games=1500, seed=9, workers=1
    )
    assert again.filter(metric="win_rate")["mean"].to_list() == pytest.approx([0.6, 0.3], abs=0.08)
    code, _, err = command(f"generate {SAGA} --targets next.csv --into new")
    assert code == 2 and "is there already" in err


def test_a_draft_with_a_fault_is_not_written_nor_called_out_of_reach(monkeypatch):
    monkeypatch.setattr("simtiles.studies.generate.drafts._MOST_PARENTS", 1)
    monkeypatch.setattr("simtiles.studies.generate._ATTEMPTS", 1)
    monkeypatch.setattr(Drafting, "fault_of", lambda *_: "it stalls, or nearly")
    options = "--bot greedy --games 200 --workers 1 --no-report"
    code, out, _ = command(f"generate {SAGA} --target win_rate=0.1..0.9 --into new {options}")
    said = " ".join(out.split())
    assert code == 1 and not Path("new").exists()
    assert "1 is not fit to play" in said and "was not kept: it stalls" in said


@pytest.mark.parametrize("name", ["../up", "CON", "a:b"])
def test_a_name_that_is_no_file_s_is_refused(name):
    write("next.csv", f"level,win_rate\n{name},0.5\n")
    code, _, err = command(f"generate {SAGA} --targets next.csv --into new")
    assert code == 2 and "cannot be a file's name" in err and not Path("new").exists()


@pytest.mark.slow
@pytest.mark.spawns
def test_watch_tells_each_save_survives_a_broken_file_and_refreshes_the_folder():
    for name in ("04", "05"):
        write(f"levels/{name}.toml", "move_limit = 8\ngoals.score = 2000")
    write(
        "pack.toml",
        "game = 'match3'\nlevels = 'levels/*.toml'\ngames = 900\n[bots.random]\n[bots.greedy]",
    )
    before = simtiles.measure("pack.toml", workers=1, bots="greedy", levels="05")
    stop = threading.Event()
    timer = threading.Timer(120, stop.set)  # only so that a failure cannot hang
    timer.start()
    news = simtiles.watch("pack.toml", stop=stop, workers=1, report=False)

    def next_of(kind, count=1):
        return list(islice((each for each in news if each.kind == kind), count))

    try:
        assert next(news).kind == "watching"
        write("levels/05.toml", "move_limit = ")
        assert "05.toml" in next_of("error")[0].text
        write("levels/05.toml", "move_limit = 11\ngoals.score = 2000")
        first, sharp = (each.change for each in next_of("change", 2))
        assert (first.games, sharp.games, sharp.is_final) == (200, 900, True)
        assert sharp.difference.base.mean == before.filter(metric="win_rate")["mean"].item()
        assert sharp.difference.interval()[0] > 0 and sharp.words.startswith("05: ")
        stored = simtiles.open_run(next_of("report")[0].text).summary
        assert (
            stored.filter(level="05", bot="greedy", metric="win_rate")["mean"].item()
            == sharp.after.mean
        )
        write("levels/06.toml", "move_limit = 3\ngoals.score = 2000")
        assert next_of("change")[0].change.difference is None
    finally:
        timer.cancel()
        news.close()
