"""Heat maps, extra moves, stars and flags, each held against replays or another run."""

from collections import Counter

import numpy as np
import pytest
from scipy import stats

import simtiles
from simtiles.stats.intervals import of_slope
from simtiles.stats.means import of_sums
from simtiles.studies import presenter_of
from tests.support import ROOT, cli, quick_run, write

SAGA, GAMES = ROOT / "scenarios/saga.toml", 40
GREEDY = {"variants": ["base"], "bots": ["greedy"]}


def counts_of(run, name, games):
    rows = run.table("heat").filter(name=name).select("row", "column", "value").rows()
    return Counter({(row, column): round(value * games, 6) for row, column, value in rows})


def replayed(run):
    """Every round of every game, and the last move of each loss."""
    traces = [simtiles.replay(run.scenario, game=game) for game in range(run.scenario.games)]
    lost = [trace["moves"][-1] for trace in traces if trace["end"] not in ("won", "capped")]
    assert lost
    return [r for trace in traces for move in trace["moves"] for r in move["rounds"]], lost


def cells(rows):
    return (((r, c), text) for r, row in enumerate(rows) for c, text in enumerate(row.split()))


@pytest.mark.slow
@pytest.mark.parametrize("level", ["10-chocolate-shop", "12-treasure", "13-bakery", "15-castle"])
def test_match3_heat_is_what_replays_give(level):
    run = quick_run(SAGA, levels=[level], games=GAMES, chunk=7, **GREEDY)
    rounds, lost = replayed(run)
    cleared = Counter(tuple(cell) for each in rounds for cell in each["cleared"])
    assert counts_of(run, "cleared", GAMES) == cleared
    left = Counter()
    for last in lost:
        needed = [goal for goal, amount in last["goals_left"].items() if amount]
        tokens = [
            each for grid in ("board", "cover", "floor") for each in cells(last.get(grid, ()))
        ]
        left.update({at for at, text in tokens for n in needed if n in text.replace("X", "crate")})
    assert counts_of(run, "left_on_losses", len(lost)) == left


@pytest.mark.slow
def test_heat_counts_beyond_sixteen_bits():
    rules = {"colors": 3, "time_limit": 0, "move_limit": 30_000, "dead_board": "redeal"}
    scenario = {"game": "match3", "heat": True, "rules": rules, "bots": {"random": {}}}
    run = quick_run(scenario | {"max_moves": 30_000}, games=1)
    counts = counts_of(run, "cleared", 1)
    assert max(counts.values()) > 2**16
    assert counts.total() == run.games.collect()["cleared"].item()


@pytest.mark.slow
def test_the_other_games_heat_is_what_replays_give():
    def played(game, **rules):
        scenario = {"game": game, "heat": True, "rules": rules, "bots": {"scripted": {}}}
        run = quick_run(scenario, games=GAMES, chunk=7, report=True)
        return run, *replayed(run)

    run, rounds, _ = played("tapmerge", columns=6)
    assert counts_of(run, "merges", GAMES) == Counter(tuple(r["made"][0]["cell"]) for r in rounds)
    run, _, lost = played("minesweeper", rows=9, columns=12, mines=25, lives=2)
    digs = Counter(tuple(map(int, last["move"].split(","))) for last in lost)
    assert counts_of(run, "fatal_dig", len(lost)) == digs
    for pressure in ("row", "ceiling"):
        run, _, lost = played("bubble", pressure=pressure, pressure_every=3)
        left = Counter(cell for last in lost for cell, text in cells(last["board"]) if text != "-")
        assert counts_of(run, "left_on_losses", len(lost)) == left


@pytest.mark.slow
@pytest.mark.parametrize(
    ("pack", "options"),
    [
        ("saga", {"bots": ["greedy"], "overrides": {"bots.greedy.mistakes": 0.1}}),
        ("match3-levels", {"bots": ["random"]}),
        ("bubble-levels", {"bots": ["casual"], "overrides": {"move_limit": 14}}),
    ],
)
def test_five_more_moves_are_a_run_with_five_more_and_change_no_row(pack, options):
    scenario = simtiles.load(ROOT / f"scenarios/{pack}.toml", games=120, **options)
    run = quick_run(scenario, out="a", chunk=50)
    longer = quick_run(scenario, out="b", overrides={"move_limit+": 5}).table("levels")
    levels = run.table("levels")
    assert levels["win_rate_plus_5"].to_list() == longer["win_rate"].to_list()
    assert np.allclose(levels["gain_plus_5"], longer["win_rate"] - levels["win_rate"])
    assert levels["gain_plus_5"].max() > 0.05

    text = (ROOT / f"scenarios/{pack}.toml").read_text()
    cold = "heat = false\n" + text.replace('levels = "', f'levels = "{ROOT.as_posix()}/scenarios/')
    plain = quick_run(write("cold.toml", cold), games=120, **options)
    assert plain.games.collect().equals(run.games.collect()) and plain.digest == run.digest
    assert plain.distributions.equals(run.distributions) and not plain.has("heat")


def test_extra_moves_stop_at_the_cap_and_a_plugin_need_not_play_them():
    rules = {"move_limit": 6, "goals": {"score": 1200}}
    level = {"game": "match3", "heat": True, "games": 200, "max_moves": 8, "rules": rules}
    capped = quick_run(level, overrides={"move_limit": 11}, out="a").table("levels")["win_rate"]
    assert quick_run(level).table("levels")["win_rate_plus_5"].item() == capped.item()

    def planned(seen):
        return seen["legal"].argmax(axis=1) + np.zeros(6, int)[seen["moves"]]

    levels = quick_run(level | {"bots": {"planned": {}}}, plugins=[planned]).table("levels")
    assert levels["win_rate"].item() > 0 and levels["win_rate_plus_5"].item() is None


def test_goals_over_time_are_what_replays_give():
    run = quick_run(SAGA, levels=["04-garden-gate"], games=GAMES, **GREEDY)
    games = [simtiles.replay(run.scenario, game=game)["moves"] for game in range(GAMES)]
    left = [[moves[:n][-1]["goals_left"]["jelly"] / 15 for moves in games] for n in range(1, 14)]
    found = run.curves.filter(name="left_jelly")["y"].to_list()
    assert found == pytest.approx([1, *np.mean(left, axis=1)], abs=1e-4)


def test_intervals_from_sums_and_of_slopes_cover():
    rng = np.random.default_rng(1)
    for mean in (0.003, 0.05, 4):
        counts = rng.negative_binomial(2, 2 / (2 + mean), (500, 2000))
        _, low, high = of_sums(counts.sum(axis=0), (counts**2).sum(axis=0), 500)
        assert np.mean((low <= mean) & (mean <= high)) >= 0.935
    assert np.mean(high - low) == pytest.approx(2 * 1.96 * (12 / 500) ** 0.5, rel=0.05)
    x = rng.integers(0, 12, (1000, 60))
    slopes = [of_slope(row, 3 * row + rng.normal(0, 1 + row)) for row in x]
    assert 0.93 <= np.mean([slope.low <= 3 <= slope.high for slope in slopes]) <= 0.97
    assert of_slope(x[0], x[1]).mean == pytest.approx(stats.linregress(x[0], x[1]).slope)


def warnings_of(run):
    return {f.kind: f.text for f in presenter_of(run).findings() if f.warns and f.kind != "unusual"}


def test_stars_are_winning_scores_and_warn_until_unused_moves_pay():
    options = {"levels": ["03-woodpile"], "games": 300, **GREEDY}
    unpaid = quick_run(SAGA, overrides={"leftover_score": 0}, out="a", **options)
    paid = quick_run(SAGA, **options)
    assert "Raise leftover_score" in warnings_of(unpaid)["stars"] and not warnings_of(paid)
    wins = paid.games.filter("won").collect()["score"].to_numpy()
    stars = np.quantile(wins, [0, 0.5, 0.9], method="inverted_cdf").tolist()
    assert list(paid.table("levels").select("stars_1", "stars_2", "stars_3").row(0)) == stars
    slopes = [run.table("levels")["score_per_move_left"].item() for run in (unpaid, paid)]
    assert slopes[1] - slopes[0] == pytest.approx(600)


@pytest.mark.slow
@pytest.mark.usefixtures("blank_charts")
def test_a_peak_on_target_is_no_warning_but_a_miss_or_an_extreme_finale_is():
    for number, score in enumerate((500, 2500, 500, 600, 500, 3000), 1):
        write(f"levels/{number}.toml", f"goals.score = {score}")
    pack = "game = 'match3'\nlevels = 'levels/*'\n[rules]\nmove_limit = 10\nleftover_score = 900"
    run = quick_run(write("s.toml", pack), games=1000)
    levels = run.table("levels")
    assert levels["flag"].to_list() == [None, "spike", None, None, None, "extreme finale"]
    assert warnings_of(run).keys() == {"spike", "finale"}

    rates = levels["win_rate"]
    write("t.csv", f"level,win_rate\n1,50%\n2,{rates[1]}\n3,95%\n6,{4 * rates[5]}")
    assert cli("report", run.path, "--targets", "t.csv").code == 0
    again = quick_run("s.toml", games=1000, targets="t.csv", out="b")
    for judged in (simtiles.open_run(run.path), again):
        assert judged.table("levels")["flag"].to_list() == ["too easy", *[None] * 4, "too hard"]
        assert warnings_of(judged).keys() == {"off_target"}
    assert cli("report", run.path).code == 0 and "too easy" in (run.path / "report.md").read_text()
    code, _, err = cli("run", write("one.toml", "game = 'match3'"), "--targets", "t.csv")
    assert code == 2 and "has no levels" in err


@pytest.mark.slow
def test_a_sweep_keeps_the_values_between_which_it_tips():
    scenario = {"game": "tapmerge", "games": 200, "max_moves": 300, "bots": {"greedy": {}}}
    run = simtiles.sweep(scenario, ["miss_energy=-14..3"], workers=1)
    assert {"miss_energy=-1", "miss_energy=0"} <= set(presenter_of(run).colored)
    assert "at miss_energy=-1 to 100" in (run.path / "report.md").read_text()
    assert "In 100 taps" in (run.path / "report.html").read_text()
