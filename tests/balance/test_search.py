"""Sweeps, tuning and level packs."""

import json
import shutil
from pathlib import Path

import pytest

import simtiles
from simtiles import InputError
from simtiles.compile import jit
from simtiles.play import workers
from simtiles.play.lockstep import Lockstep
from simtiles.scenario.weights import weights_text
from simtiles.search.grid import ParameterGrid
from simtiles.sheets.targets import read_targets
from simtiles.studies.tune.winners import Tune
from tests.support import ROOT, Games, cli, command, quick_run, write

QUICK = {"workers": 1, "report": False}
PACK = ROOT / "scenarios/match3-levels.toml"


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("colors=4..7", [4, 5, 6, 7]),
        ("x = 0..0.3:0.1", [0, 0.1, 0.2, 0.3]),
        ("x=-2..2:2, 9", [-2, 0, 2, 9]),
        ("pairs=Classic,off", ["Classic", "off"]),
        ('specials=[],[line, bomb],["line"]', [[], ["line", "bomb"], ["line"]]),
    ],
)
def test_axes(text, values):
    assert ParameterGrid([text], simtiles.load({"game": "match3"})).axes[0].values == values


@pytest.mark.slow
def test_a_fifty_point_sweep_compiles_nothing_and_starts_its_workers_once(monkeypatch):
    scenario = {"game": "match3", "games": 100, "bots": {"b": {"kind": "greedy"}}}
    plain = quick_run(scenario, out="plain", overrides={"rows": 9, "bots.b.mistakes": 0.2})
    started, start = [], workers._start
    monkeypatch.setattr(workers, "_start", lambda *a, **k: started.append(1) or start(*a, **k))
    loaded, vary = set(jit._addresses), ["rows=5..14", "bots.b.mistakes=0..0.4:0.1"]
    run = simtiles.sweep(scenario, vary, workers=2, report=False)
    assert len(started) == 2
    for setup in run.scenario.setups:
        Lockstep(setup, 1, 10, 1).deal(0, 1)
    assert set(jit._addresses) == loaded
    scores = run.table("sweep").filter(metric="score")
    assert len(scores) == 50
    point = scores.filter(**{"rows": 9, "bots.b.mistakes": 0.2})
    assert point["mean"].item() == plain.summary.filter(metric="score")["mean"].item()


def test_an_interrupted_tuning_resumes_its_searches(monkeypatch):
    for limit in (7, 8, 9):
        write(f"levels/{limit}.toml", f"move_limit = {limit}\ngoals.score = {limit}00")
    pack = write("p.toml", "game = 'match3'\ngames = 200\nlevels = 'levels/*'")
    sheet = write("t.csv", "level,win_rate\n7,0.5\n8,0.3..0.6\n9,0.5")
    whole = simtiles.tune(pack, ["move_limit=1..20"], targets=sheet, out="whole", **QUICK)
    searched, find = [], Tune.find

    def interrupted(search, pool):
        searched.append(search.level)
        assert len(searched) != 3, "interrupted"
        return find(search, pool)

    monkeypatch.setattr(Tune, "find", interrupted)
    with pytest.raises(AssertionError, match="interrupted"):
        simtiles.tune(pack, ["move_limit=1..20"], targets=sheet, **QUICK)
    resumed = simtiles.tune(pack, ["move_limit=1..20"], targets=sheet, **QUICK)
    assert searched == ["7", "8", "9", "9"] and resumed.outcomes == whole.outcomes
    assert resumed.run.table("tune").equals(whole.run.table("tune"))
    write("levels/8.toml", "move_limit = 8\ngoals.score = 900")
    simtiles.tune(pack, ["move_limit=1..20"], targets=sheet, **QUICK)
    simtiles.tune(pack, ["move_limit=1..19"], targets=sheet, levels=["7"], **QUICK)
    assert searched[4:] == ["8", "7"]


def test_a_kept_search_is_not_served_once_a_varied_file_or_plugin_has_changed():
    def tried(*more):
        line = "tune s.toml --target win_rate=0.5 --plugin bots.py --vary"
        assert command(line, *more).code in (0, 1, 3)
        return simtiles.open_run("reports/s-tune").table("tune")["mean"].to_list()

    rules = "[rules]\nmove_limit = 8\ngoals.collect.a = 15\n[bots.b]\nkind = 'trained'"
    write("s.toml", f"game = 'match3'\ngames = 60\n{rules}")
    shipped = simtiles.load("s.toml").game.training.shipped()
    backward = {name: -weight for name, weight in shipped.items()}
    write("bots.py", "def first(seen):\n    return seen['legal'].argmax(axis=1)")
    found = []
    for one, other in ((shipped, backward), (backward, shipped)):
        write("a.json", weights_text("match3", one))
        write("b.json", weights_text("match3", other))
        found.append(tried("bots.b.weights=a.json,b.json"))
    assert found[0] == found[1][::-1] != found[1]
    before = tried("bots.b.kind=first,greedy")
    write("bots.py", "def first(seen):\n    return (seen['legal'].cumsum(axis=1)).argmax(axis=1)")
    assert tried("bots.b.kind=first,greedy") != before


def test_a_grid_too_large_is_refused_with_its_size():
    with pytest.raises(InputError, match=r"100,000,000 points \(10000 x 10000\)"):
        simtiles.sweep({"game": "tapmerge"}, ["energy=1..10000", "tile_score=1..10000"])


def test_tune_finds_the_energy_and_its_block_can_be_pasted():
    scenario = write("s.toml", "game = 'tapmerge'\ngames = 5000\n")
    code, out, _ = cli(
        "tune",
        scenario,
        "--vary",
        "energy=3..20",
        "--target",
        "moves=14",
        "--no-report",
        "--workers",
        1,
    )
    assert code == 0 and out.endswith("[variants.tuned]\nenergy = 10\n")
    run = simtiles.open_run("reports/s-tune")
    assert run.scenario.seed != 1
    assert run.table("tune").filter(variant="energy=20")["n"].item() <= 128


@pytest.mark.slow
def test_tune_meets_several_targets_on_a_large_grid():
    bots = {"casual": {"kind": "scripted"}, "random": {}}
    scenario = {"game": "tapmerge", "games": 4000, "bots": bots}
    vary, targets = (
        ["energy=1..300", "bots.casual.mistakes=0..1:0.02"],
        ["random:moves=26..28", "casual:moves=34..36"],
    )
    found = simtiles.tune(scenario, vary, targets, **QUICK)
    assert found.reached and len(found.run.table("tune")) < 2000
    pasted = f"game = 'tapmerge'\n[bots.casual]\nkind = 'scripted'\n{found.block}"
    tuned = simtiles.load(write("s.toml", pasted)).setups[1]
    games = Games(
        "tapmerge",
        20_000,
        {"kind": "scripted", "mistakes": tuned.settings.mistakes},
        energy=tuned.rules.energy,
    )
    assert 34 <= games["moves"].mean() <= 36


@pytest.mark.parametrize("target", ["moves=500", "moves=500..600", "median(moves)>=500"])
def test_a_target_out_of_reach_shows_the_nearest_and_exits_1(target):
    code, out, _ = cli(
        "tune",
        write("s.toml", "game = 'tapmerge'\ngames = 500"),
        "--vary",
        "energy=3..6",
        "--target",
        target,
        "--no-report",
    )
    assert code == 1 and "No value reaches" in out and "energy = 6" in out


@pytest.mark.slow
@pytest.mark.parametrize("bot", ["random", "greedy", "lookahead"])
def test_the_move_limit_curve_is_exactly_the_win_rate_at_each_limit(bot):
    options = {"levels": ["02-harvest", "10-vault"], "bots": [bot], "games": 150}
    curve = quick_run(PACK, overrides={"move_limit": 40}, **options).curves.filter(
        name="win_by_moves"
    )
    for limit in (13, 22, 40):
        summary = quick_run(PACK, overrides={"move_limit": limit}, **options).summary
        wanted = summary.filter(metric="win_rate").select("mean", "low", "high").rows()
        assert curve.filter(x=limit).select("y", "low", "high").rows() == wanted


@pytest.mark.slow
def test_the_pack_separates_the_bots_and_its_metrics_are_those_of_the_rows():
    run = quick_run(PACK, games=150)
    games = run.games.collect()
    wins = {bot: games.filter(bot=bot)["won"].mean() for bot in ("random", "greedy", "lookahead")}
    assert wins["random"] + 0.2 < wins["greedy"] < wins["lookahead"] - 0.2
    own = {"level": "07-fence", "bot": "greedy"}
    summary = dict(run.summary.filter(**own).select("metric", "mean").rows())
    won, lost = games.filter(**own, won=True), games.filter(**own, won=False)
    assert summary["moves_left_on_wins"] == pytest.approx(23 - won["moves"].mean())
    assert summary["goal_left_on_losses"] == pytest.approx(lost["goal_left"].mean())
    assert summary["near_miss_share"] == (lost["goal_left"] <= 0.1).mean()
    assert summary["bottleneck_crate"] == lost["unmet_crate"].mean()
    assert summary["p50_score_on_wins"] == won["score"].sort()[(len(won) - 1) // 2]
    assert "bottleneck_jelly" not in summary
    skill = run.table("skill").filter(level="07-fence").row(0, named=True)
    rates = run.summary.filter(level="07-fence", metric="win_rate")["mean"]
    assert (skill["bot"], skill["weakest"]) == ("lookahead", "random")
    assert skill["spread"] == pytest.approx(rates.max() - rates.min())


@pytest.mark.slow
def test_pack_tuning_writes_the_levels_that_it_can_reach_and_keeps_their_comments():
    easy = "\ufeff# Keep me\r\nMove_Limit = 60  # and me\r\n[goals]\r\nscore = 3000\r\n"
    write("levels/easy.toml", easy)
    write("levels/new.toml", "# No limit yet\n[goals]\nscore = 2000\n")
    write("levels/hard.toml", "goals.score = 900000")
    write("pack.toml", "game = 'match3'\ngames = 1000\nlevels = 'levels/*.toml'")
    write("t.csv", "level,attempts_per_win\neasy,2\nnew,3\nhard,3\n")
    code, out, _ = cli(
        "tune",
        "pack.toml",
        "--vary",
        "move_limit=5..60",
        "--targets",
        "t.csv",
        "--write",
        "--json",
        "--no-report",
    )
    found = json.loads(out)
    assert code == 1 and [row["level"] for row in found["targets"] if not row["reached"]] == [
        "hard"
    ]
    limit = found["values"]["easy"]["move_limit"]
    assert Path("levels/easy.toml").read_bytes().decode() == easy.replace("60", str(limit))
    assert Path("levels/hard.toml").read_text() == "goals.score = 900000"
    assert simtiles.load("pack.toml").by_key["new", "base", "random"].rules.move_limit > 5
    misses = [
        abs(
            1 / Games("match3", 4000, goals={"score": 3000}, move_limit=limit + n)["won"].mean() - 2
        )
        for n in (-1, 0, 1)
    ]
    assert misses[1] == min(misses)


def test_the_packs_limits_are_those_that_its_targets_give():
    shutil.copytree(ROOT / "scenarios", "s")
    found = simtiles.tune(
        "s/match3-levels.toml",
        ["move_limit=5..60"],
        targets="s/match3-targets.csv",
        levels=["05-doughnut"],
        **QUICK,
    )
    limit = simtiles.load(PACK).by_key["05-doughnut", "base", "greedy"].rules.move_limit
    assert found.values == {"05-doughnut": {"move_limit": limit}}


@pytest.mark.parametrize(
    "text",
    [
        "level,win_rate\n03-puddle,0.35\n",
        "\ufeffLevel, Win Rate \r\n\r\n 03-PUDDLE , 35% \r\n,\r\n",
        "Targets for spring;\nlevel;win_rate;notes\n03-puddle.toml;0,35;easy\n",
        'level\tbot\twin_rate\n"03-puddle"\tgreedy\t35 %',
    ],
)
def test_targets_as_spreadsheets_save_them(text):
    (target,) = read_targets(Path(write("t.csv", text)), simtiles.load(PACK), print)["03-puddle"]
    assert (target.metric.name, target.bots, target.least, target.most) == (
        "win_rate",
        ("greedy",),
        0.35,
        0.35,
    )


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("level,win_rate\n03-puddle,35", "line 2: win_rate is a share"),
        ("level,win_rate\n03-puddle,0,35", "line 2: it has more cells"),
        ("level;mean score\n03-puddle;1,234", "line 2: the comma"),
        ("level,win_rate\n03-pudle,0.5", "did you mean '03-puddle'"),
        ("level,win_rte\n03-puddle,0.5", "did you mean 'win_rate'"),
        ("level,mean moves\n03-puddle,5\n03-puddle,6", "line 3: 03-puddle already has a row"),
    ],
)
def test_ambiguous_targets_are_refused(text, reason):
    with pytest.raises(InputError, match=reason):
        read_targets(Path(write("t.csv", text)), simtiles.load(PACK), print)
