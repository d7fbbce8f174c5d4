"""Edits that a designer would make: alike pieces stay alike, and no level comes to stall."""

import pytest

import simtiles
from simtiles.builtin.common.regions import in_a_region, keep_their_character
from simtiles.edits.pace import Pace
from simtiles.edits.trials import NO_EDIT, Trials, edit_of
from simtiles.play.pool import Pool
from simtiles.scenario.layers import with_values
from simtiles.stats.targets import read_target
from tests.bench.design import are_still_alike
from tests.support import ROOT, scenario_of

EPISODE = ROOT / "scenarios/episode.toml"
BOXES = {(row, column): 1 + (column == 1) for row in (5, 6, 7, 8) for column in (0, 1, 2)}
BUILT_UP = {("board", (row, column)): "cupboard12" for row in (7, 8) for column in (3, 4)}


def editor_of(scenario, setup):
    kind = scenario.game.editor_type()
    return kind(setup.rules, kind.style_of([each.rules for each in scenario.setups]))


@pytest.mark.parametrize(
    ("is_changed", "words"),
    [
        (lambda row, column: True, "every box"),
        (lambda row, column: column == 1, "every box of 2 layers"),
        (lambda row, column: row > 5, "every box in rows 6 to 8"),
        (lambda row, column: column == 0, "every box in column 0"),
        (lambda row, column: row in (5, 8) and column != 1, "every box of 1 layer in rows 5 and 8"),
        (lambda row, column: (row, column) in ((5, 0), (6, 2)), "the boxes at (5,0) and (6,2)"),
    ],
)
def test_a_region_is_said_as_one(is_changed, words):
    changed = [cell for cell in BOXES if is_changed(*cell)]
    assert in_a_region("box", changed, BOXES) == words
    after = BOXES | {cell: BOXES[cell] + 1 for cell in changed}
    assert keep_their_character(BOXES, after) == words.startswith("every")


def test_a_few_pieces_have_no_regions():
    bushes = dict.fromkeys([(2, 1), (2, 6), (6, 1), (6, 6)], 5)
    assert not keep_their_character(bushes, bushes | {(2, 1): 8, (2, 6): 8})
    assert keep_their_character(bushes, dict.fromkeys(bushes, 8))


def test_no_step_of_any_site_leaves_alike_pieces_unlike():
    scenario, steps = simtiles.load(EPISODE, variants="base", bots="greedy"), 0
    for setup in scenario.setups:
        editor = editor_of(scenario, setup)
        for site in editor.sites(["layers"], {}):
            after = with_values(setup.rules, editor.values(site.steps[-1]))
            assert are_still_alike(setup.rules, after), editor.sentence(site.steps[-1])
            steps += 1
    assert steps > 100


@pytest.mark.parametrize(
    ("level", "changes"),
    [
        ("11-hat", {("elements.hat.layers", None): 2, ("board", (0, 4)): "hat"}),
        ("04-cupboards", {("elements.cupboard.layers", None): 21, **BUILT_UP}),
        ("05-colorbox", {("board", (6, 1)): "bluebox2"}),
        ("02-grass", {("board", (0, 0)): ".", ("floor", (0, 0)): "grass"}),
    ],
)
def test_what_no_clause_would_say_truly_is_not_tried(level, changes):
    scenario = simtiles.load(EPISODE, variants="base", bots="greedy", levels=level)
    trials = Trials(scenario, editor_of(scenario, scenario.setups[0]), [], None)
    assert trials.setups(edit_of(dict([*changes.items()][:1]))) or len(changes) == 1
    assert not trials.setups(edit_of(changes))


def test_a_level_that_is_not_flagged_may_not_be_made_to_stall():
    on_the_edge, flagged = (Pace(stalled=share, games=500) for share in (0.52, 0.6))
    assert Pace(stalled=0.7, games=500).stalls_unlike(on_the_edge, 0, 0.5)
    assert not Pace(stalled=0.51, games=500).stalls_unlike(on_the_edge, 0, 0.5)
    assert not Pace(stalled=0.7, games=500).stalls_unlike(flagged, 0, 0.5)


def test_a_bubble_level_s_elements_change_together():
    board = "a stone2 b stone2\na b a"
    scenario = scenario_of("bubble", {"board": board, "elements": {"stone": {"slot": "piece"}}})
    editor = editor_of(scenario, scenario.setups[0])
    sentences = [editor.sentence(site.steps[0]) for site in editor.sites(["layers"], {})]
    assert sentences == ["Take a layer off the stones at (0,1) and (0,3)"]


def test_no_edit_asks_for_more_colors_than_a_pack_has():
    scenario = simtiles.load(EPISODE, variants="base", bots="greedy")
    sites = editor_of(scenario, scenario.setups[0]).sites(["odds"], {})
    assert {step.get(("colors", None)) for site in sites for step in site.steps} == {None, 4}


def test_an_edit_that_adds_to_the_stall_costs_more_and_one_that_stalls_is_never_offered(tmp_path):
    """The curtain opens after so many tiles, and nothing under it can be reached until then."""
    options = {"levels": "10-curtain", "variants": "base", "bots": "greedy", "games": 300}
    scenario = simtiles.load(EPISODE, **options)
    edits = [edit_of({("elements.curtain.layers", None): count}) for count in (14, 26, 45)]
    with Pool(workers=1) as pool:
        aims = [read_target("win_rate>=0", scenario)]
        trials = Trials(scenario, editor_of(scenario, scenario.setups[0]), aims, pool)
        trials.play([NO_EDIT, *edits], 300)
    shorter, longer, stalling = edits
    assert trials.size(shorter) == trials.size(longer)
    assert trials.cost(shorter) < trials.cost(longer) < 1 < trials.cost(stalling)

    options |= {"games": 200, "workers": 1, "report": False, "out": tmp_path}
    found = simtiles.suggest(EPISODE, "win_rate=0.1", edit="layers", count=1, **options)
    (first,) = found.levels[0]["suggestions"]
    assert first["status"] == "missed" and 8 < first["stalls"][1]["mean"] <= 14
