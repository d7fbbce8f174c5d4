"""Declared elements as a designer meets them: figures, pictures, messages and findings."""

import json

import numpy as np
import pytest
from PIL import Image, ImageChops

import simtiles
from simtiles import InputError
from simtiles.builtin import find_game
from simtiles.builtin.match3.engine import moves
from simtiles.report.boards.pictures import draw_board
from tests.docs.pictures import examples
from tests.support import (
    Games,
    cli,
    play_moves,
    quick_run,
    rows,
    scenario_of,
    table_of,
    validate,
    write,
)

VASES = '''
game = "match3"
games = 200
[bots.greedy]
[rules]
gravity = "flow"
colors = 5
move_limit = 6
goals = { clear = { vase = "all" }, score = 1500 }
board = """
. . . . . .
. . . . . .
. vase . . vase3 .
. . . . . .
. . . . . .
"""
[rules.elements.vase]
slot = "piece"
layers = 2
'''
OPEN = ". . . .\n. . . .\n. . . .\n. . . ."


@pytest.mark.slow
def test_an_invented_element_gets_its_figures_charts_and_picture():
    run = quick_run(write("vases.toml", VASES), report=True)
    games = run.games.collect()
    assert games["vase_hits"].max() == 5 and games["vase_broken"].max() == 2
    assert ((games["vase_broken"] < 2) == games["unmet_vase"].cast(bool)).all()
    lost = games.filter(won=False)
    assert run.summary.filter(metric="bottleneck_vase")["mean"].item() == pytest.approx(
        lost["unmet_vase"].mean()
    )
    assert {"bottleneck.png", "elements.png"} <= {p.name for p in (run.path / "charts").iterdir()}

    text = cli("replay", run.path).out
    assert "Va vase (piece)" in text and " Va2 " in text and " Va3 " in text
    assert cli("replay", run.path, "--gif", "game.gif").code == 0
    assert Image.open("game.gif").n_frames > 6
    described = json.loads(cli("describe", "vases.toml", "--json").out)
    assert described["catalog"]["elements"]["vase"]["layers"] == 2
    assert "vase_broken" in [metric["name"] for metric in described["metrics"]]
    schema = json.loads(cli("schema", "vases.toml").out)
    assert "vase" in schema["$defs"]["match3.Goals"]["properties"]["clear"]["properties"]


def test_every_layer_changes_the_picture_and_the_text():
    layers = {
        "plain": {},
        "floor": {"floor": OPEN.replace(".", "jelly", 1)},
        "thick floor": {"floor": OPEN.replace(".", "jelly2", 1)},
        "cover": {"cover": OPEN.replace(".", "lock", 1)},
        "rider": {"board": OPEN.replace(".", ".+ice", 1)},
        "empty": {"board": OPEN.replace(".", "_", 1), "spawners": ["0,3"]},
        "hole": {"board": OPEN.replace(".", "#", 1)},
        "gap": {"board": OPEN.replace(".", "~", 1)},
        "wall": {"walls": ["0,0-1,0"]},
        "side wall": {"walls": ["0,0-0,1"]},
        "portal": {"portals": ["0,0-2,2"]},
        "fruit": {"board": OPEN.replace(".", "fruit", 1)},
        "exit": {"board": OPEN.replace(".", "fruit", 1), "exits": ["3,3"]},
    }
    pictures, texts = set(), set()
    for rules in layers.values():
        scenario = {"game": "match3", "rules": {"gravity": "flow", "board": OPEN} | rules}
        simtiles.show(scenario, png="level.png")
        pictures.add(Image.open("level.png").convert("RGB").crop((0, 0, 300, 232)).tobytes())
        write("level.toml", simtiles.show(scenario))
        write("s.toml", 'game = "match3"\nlevels = "level.toml"\nmax_moves = 1')
        texts.add(cli("replay", "s.toml").out.partition("start")[2].partition("move 1")[0])
    assert len(pictures) == len(texts) == len(layers)


def test_a_marked_cell_differs_from_an_unmarked_one_and_no_other_does():
    rules = scenario_of("match3", {"board": OPEN.replace(".", "X1", 1)}).setups[0].rules
    scene = find_game("match3").painter(rules)(find_game("match3").sketch(rules))
    plain, marked = draw_board(scene, 40), draw_board(scene, 40, {(0, 0)})
    assert max(ImageChops.difference(plain, marked).getbbox()) <= 40


def test_tiles_flow_around_a_crate_and_a_lock_keeps_its_tile():
    board = "b c d e\nd rock b c\ne d a b\nc a e a"
    cover = ". . . .\n. . . .\n. . . .\n. . . lock"
    queue = list("edcb")
    trace, row = play_moves(
        "match3", "2,2-3,2", gravity="flow", board=board, cover=cover, refill_queue=queue
    )
    # 3,1 and 3,2 clear. Column 1 drops its d, and 1,0 slides in under the rock from the left.
    assert trace["moves"][0]["rounds"][0]["board"] == rows("e c d e\nb rock1 d c\ne d b b\nc d e a")
    assert trace["moves"][0]["rounds"][0]["broken"] == [{"cell": [3, 3], "element": "lock"}]
    assert (row["lock_hits"], row["rock_hits"]) == (1, 0)


def test_spawn_chance_is_binomial():
    """Each cleared cell of an open board is one new piece, claimed with the rule's chance."""
    rule = {"piece": "barrel", "chance": 0.25, "count": 256}
    elements = {"barrel": {"hit_by": [], "exits": True}}
    scenario = {"gravity": "flow", "spawn": {"b": rule}, "elements": elements, "exits": []}
    table = table_of(scenario_of("match3", scenario | {"opening": "clean"}), 4000)
    table.move()
    made = table.batch.observe(np.arange(4000))["layers_barrel"].sum()
    new = table.batch.games["cleared"].sum()
    assert abs(made - new / 4) < 4 * (new * 0.25 * 0.75) ** 0.5


def test_a_sweep_over_properties_compiles_nothing():
    quick_run(write("vases.toml", VASES), games=5)
    compiled = len(moves.play.loaded)
    vary = ["elements.vase.layers=1,9,99", "elements.vase.falls=true,false"]
    run = simtiles.sweep("vases.toml", vary, games=5, workers=1, report=False)
    assert len(set(run.manifest["digests"])) > 2
    assert len(moves.play.loaded) == compiled


def test_a_level_keeps_its_digest_whatever_else_the_pack_holds():
    write("levels/b.toml", 'gravity = "flow"\ncover = """' + OPEN.replace(".", "lock", 3) + '"""')
    pack = {"game": "match3", "games": 20, "levels": "levels/*", "rules": {"board": OPEN}}
    pack["checks"] = [{"metric": "lock_broken", "min": 0}]
    alone = quick_run(pack).manifest["digests"]
    write("levels/a.toml", 'gravity = "flow"\ncover = """' + OPEN.replace(".", "honey", 3) + '"""')
    both = quick_run(pack)
    assert both.manifest["digests"][1:] == alone
    games = both.games.collect()
    assert games.filter(level="a")["lock_hits"].sum() == 0 < games["lock_hits"].sum()
    assert set(both.summary.filter(metric="lock_hits")["level"]) == {"b"}
    assert not quick_run(pack, levels=["a"]).scenario.checks  # it is about another level
    with pytest.raises(InputError, match="did you mean 'lock_broken'"):
        simtiles.load(pack | {"checks": [{"metric": "lok_broken", "min": 0}]}, levels=["a"])


def test_a_plugin_sees_elements_and_flow_but_no_hidden_color():
    rules = {
        "gravity": "flow",
        "board": "a b c d\nb c+ice2 d _\nc d # a\nd a b c",
        "cover": OPEN.replace(".", "honey", 1),
        "spawners": ["0,0"],
        "slide": "off",
        "walls": ["0,3-1,3"],
        "portals": ["1,2-3,2"],
        "goals": {"clear": {"ice": "all"}},
    }
    seen = table_of(scenario_of("match3", rules), 1).batch.observe(np.arange(1))
    seen = {name: values[0] for name, values in seen.items()}
    assert (seen["colors"][0, 0], seen["colors"][1, 1]) == (-1, 2)
    assert (seen["layers_ice"][1, 1], seen["layers_honey"].sum(), seen["left_ice"]) == (2, 1, 2)
    assert np.argwhere(seen["empty"]).tolist() == [[1, 3]]
    assert (seen["next"][1, 2], seen["next"][0, 3], seen["next"][0, 0]) == (14, -1, 4)
    assert np.argwhere(seen["wall_below"]).tolist() == [[0, 3]]


def test_leftover_score_pays_only_wins():
    rules = {"move_limit": 8, "goals": {"score": 1200}}
    plain, paid = Games("match3", 200, **rules), Games("match3", 200, leftover_score=50, **rules)
    assert 0 < plain["won"].mean() < 1 and (plain["moves"] == paid["moves"]).all()
    assert (
        paid["score"] == plain["score"] + 50 * (8 - plain["moves"].astype(int)) * plain["won"]
    ).all()


def at(token):
    return f". . . .\n. {token} . .\n. . . .\n. . . ."


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"board": at("rok")}, "board: cell 1,1: there is no element 'rok'; did you mean 'rock'"),
        ({"board": at("lock")}, "cell 1,1: lock is a cover, not a piece; put it in the `cover`"),
        ({"board": at("ice")}, "like .+ice"),
        ({"board": at("@+ice")}, "cell 1,1: a rider needs a tile with a color"),
        ({"board": at("rock100")}, "give 1 to 99"),
        ({"board": at("#"), "cover": at("lock")}, "cover: cell 1,1: nothing can lie on a hole"),
        ({"floor": ". . .\n. . .\n. . ."}, "floor: this is 3x3; make it 4x4"),
        ({"floor": OPEN, "jelly": OPEN.replace(".", "0")}, "jelly: this is short for `floor`"),
        ({"board": at("rock"), "gravity": "past"}, 'cell 1,1: for rock, set gravity = "flow"'),
        ({"board": at("~"), "gravity": "past"}, 'cell 1,1: for ~, set gravity = "flow"'),
        ({"walls": ["0,0-0,1"], "gravity": "past"}, 'walls: to use this, set gravity = "flow"'),
        (
            {"board": at("X1"), "gravity": "past", "elements": {"crate": {"falls": True}}},
            "elements.crate.falls: to change this",
        ),
        ({"walls": ["0,0-1,1"]}, "walls: 0,0 and 1,1 are not neighbors"),
        ({"portals": ["3,0-0,0"]}, "portals: pieces would fall in a circle, through 0,0"),
        ({"portals": ["1,0-2,1", "1,2-2,1"]}, "two portals end at 2,1"),
        ({"directions": at("^").replace(".", "v")}, "directions: pieces would fall in a circle"),
        ({"exits": ["9,9"]}, "exits: '9,9' will not do: 9,9 is off the board"),
        ({"spawners": "left"}, 'write "top", "all" or a list of cells'),
        ({"spawn": {"s": {"piece": "fruit", "from": ["2,2"]}}}, "spawn.s.from: 2,2 is no spawner"),
        ({"spawn": {"s": {"every": 2}}}, "spawn.s.piece: this key is required"),
        (
            {"spawn": {"s": {"piece": "a", "form": []}}},
            "spawn.s.form: unknown key; did you mean 'from'",
        ),
        ({"elements": {"v": {"layer": 2}}}, "elements.v.layer: unknown key; did you mean 'layers'"),
        ({"elements": {"v": {"layers": 2}}}, "elements.v.slot: this key is required"),
        ({"elements": {"v": {"like": "w"}, "w": {"like": "v"}}}, "circle (v -> w -> v)"),
        ({"elements": {"a": {"slot": "piece"}}}, "'a' will not do"),
        ({"elements": {"v2": {"slot": "piece"}}}, "digits give layers"),
        ({"elements": {"jelly": {"falls": True}}}, "only a piece or rider or cover has this"),
        ({"elements": {"lock": {"hit_by": ["blast"]}}}, "a match beneath it could stand for ever"),
        ({"elements": {"lock": {"color": "a"}}}, "a match beneath it could stand for ever"),
        (
            {"goals": {"clear": {"lock": "all"}}},
            "goals.clear.lock: there is no lock on the opening board",
        ),
        (
            {"goals": {"clear": {"lock": "some"}}},
            "goals.clear.lock: 'some' will not do; write a count",
        ),
        ({"goals": {"clear": {"lok": 1}}}, "did you mean 'lock'"),
        (
            {
                "elements": {f"e{c}": {"slot": "piece"} for c in "abcdefghijklmnopq"},
                "goals": {"clear": {f"e{c}": 1 for c in "abcdefghijklmnopq"}},
            },
            "uses 17 elements; use at most 16",
        ),
    ],
)
def test_a_bad_level_names_its_file_place_and_remedy(rules, message):
    write("level.json", json.dumps({"gravity": "flow", "board": OPEN} | rules))
    code, _, err = cli("run", write("pack.toml", 'game = "match3"\nlevels = "level.json"'))
    assert code == 2 and err.startswith("error: level.json: ") and message in err, err


@pytest.mark.parametrize(
    ("rules", "finding"),
    [
        ({"board": at("steel"), "slide": "off"}, "no new piece can reach cells 2,1 3,1"),
        (
            {"board": at("fruit"), "exits": ["0,3"]},
            "fruit cannot fall to an exit from cell 1,1",
        ),
        (
            {"goals": {"clear": {"fruit": 2}}},
            "the fruit goal cannot be met: it wants 2, and at most 0",
        ),
        ({"board": at("steel"), "goals": {"clear": {"steel": "all"}}}, "nothing breaks steel"),
        (
            {"board": at("rock"), "specials": [], "goals": {"clear": {"rock": "all"}}},
            "no match or blast can hit the rock in cell 1,1",
        ),
        ({"specials": ["line"], "goals": {"fire": {"bomb": 1}}}, "add bomb to specials"),
        ({"pairs": "off", "goals": {"pairs": {"line_line": 1}}}, "such pairs do not swap"),
    ],
)
def test_a_likely_mistake_is_played_and_named(rules, finding):
    level = {"gravity": "flow", "board": OPEN, "move_limit": 3} | rules
    write("level.json", json.dumps(level))
    code, out, _ = cli(
        "run", write("p.toml", 'game = "match3"\nlevels = "level.json"\ngames = 5'), "--no-report"
    )
    assert code == 0 and "In level level, " in out and finding in out, out


@pytest.mark.slow
@pytest.mark.parametrize(
    ("picture", "scenario"), examples().items(), ids=lambda x: getattr(x, "stem", "")
)
def test_the_examples_in_the_docs_are_sound_and_can_be_won(picture, scenario):
    validate(scenario, json.loads(cli("schema").out))
    loaded = simtiles.load(scenario)
    assert not loaded.game.concerns(loaded.setups[0].rules)
    assert Games("match3", 100, "greedy", **scenario["rules"])["won"].any()
    simtiles.show(scenario, png="level.png")
    assert Image.open("level.png").size == Image.open(picture).size
