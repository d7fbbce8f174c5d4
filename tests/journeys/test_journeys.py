"""Journeys against a closed form, an exact chain, and one player at a time."""

import json
import random
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import binom

import simtiles
from simtiles.journeys import walking
from simtiles.journeys.figures import _PLAYERS_OF_A_DRAW
from simtiles.scenario.journey import Journey
from tests.journeys.synthetic import QUIT, coverage, finishing, journeys_of, journeys_over
from tests.reference.journey import exact, one_player
from tests.support import ROOT, cli, command, write

EVENTS = {
    "attempts": walking.ATTEMPTS,
    "passed": walking.PASSED,
    "quit": walking.QUIT,
    "offers": walking.OFFERS,
    "offers_taken": walking.TAKEN,
    "offers_won": walking.SAVED,
    "out_of_lives": walking.OUT_OF_LIVES,
}
PLUGIN = f"--plugin {ROOT / 'tests/own/games.py'}"
PACK = """game = "coins"\nlevels = "levels/*.toml"\ngames = 1500\n[journey]\nplayers = 20_000\n"""


@pytest.fixture(autouse=True)
def few_draws(monkeypatch):
    monkeypatch.setattr("simtiles.journeys.figures._PLAYERS_OF_A_DRAW", 100)
    for level, moves in enumerate((6, 4, 5), 1):
        write(f"levels/{level}.toml", f"move_limit = {moves}")


def walked(journey, chances, shares=(1.0,), players=200_000):
    """The mean of each event by level, and its standard error."""
    firsts = np.arange(101) * players // 100
    unwatched = np.zeros((journey.days, 0), int)
    counts = walking.Walk(journey, np.array(shares), chances[None], firsts, unwatched, 1).do(0)
    means = counts.levels.sum(axis=1) / (players // 100)
    return means.mean(axis=0), means.std(axis=0) / 10


def figure(run, metric, level="all", variant="base"):
    return (
        run.table("journey").filter(level=level, variant=variant, metric=metric).row(0, named=True)
    )


def journey(text, **options):
    options |= {"plugins": ROOT / "tests/own/games.py", "workers": 1, "report": False}
    return simtiles.journey(write("s.toml", PACK + text), **options)


def test_attempts_and_offers_agree_with_their_closed_forms():
    run = journey("lives = 0\noffer = { moves = 7, take = 0.3 }")
    for level, moves in (("1", 6), ("2", 4), ("3", 5)):
        close = binom.pmf(
            2, moves, 0.5
        )  # one head short, which seven more tosses nearly always give
        win = binom.sf(2, moves, 0.5) + 0.3 * close * (1 - 0.5**7)
        for metric, truth in (("attempts", 1 / win), ("offers", close / win)):
            row = figure(run, metric, level)
            assert abs(row["mean"] - truth) < row["high"] - row["low"] < 0.3 * truth
    assert figure(run, "finished")["mean"] == 1 and figure(run, "quit")["high"] == 0


def test_lives_quitting_and_offers_agree_with_an_exact_chain():
    settings = {"days": 2, "lives": 2, "refill_minutes": 500, "attempts_per_session": 4}
    quitting = {"after_win": 0.03, "after_loss": 0.05, "per_loss_in_a_row": 0.04}
    given = Journey(**settings, minutes_per_attempt=70, quit=quitting, offer={"take": 0.4})
    chances = np.array(
        [[[[0.5, 0.1, 0.1, 0.3, 0], [0.2, 0.2, 0.05, 0.55, 0], [0.1, 0, 0.3, 0.6, 0]]]]
    )
    means, errors = walked(given, chances)
    truth = exact(given, 3, lambda *place: chances[place][:3])
    for level in range(3):
        for event, column in EVENTS.items():
            assert abs(means[level, column] - truth[level, event]) <= 4 * errors[level, column], (
                event
            )


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_one_player_at_a_time_agrees_on_random_settings(seed):
    chance, levels, players = random.Random(seed), 5, 3000
    given = Journey(
        days=chance.randint(1, 3),
        lives=chance.choice([0, 1, 2, 5]),
        refill_minutes=chance.choice([4, 30, 360, 700]),
        sessions_per_day=chance.choice([1, 4, 12]),
        attempts_per_session=chance.randint(1, 9),
        minutes_per_attempt=chance.choice([0, 2, 30, 50]),
        quit=chance.choice(
            [None, {"after_win": 0.02, "after_loss": 0.03, "per_loss_in_a_row": 0.02}]
        ),
        offer=chance.choice([None, {"take": 0.5}]),
        streak=["a", "b"][: chance.randint(0, 2)],
        help=chance.choice([None, {"after_losses": 2, "variant": "c"}]),
    )
    chances = np.random.default_rng(seed).dirichlet(
        [1, 1, 1, 1, 1], (2, len(given.variants) + 1, levels)
    )
    means, errors = walked(given, chances, (0.3, 0.7), 50_000)
    odds = chances[..., :3].tolist()
    slow = [
        one_player(given, levels, int(chance.random() > 0.3), lambda b, v, n: odds[b][v][n], chance)
        for _ in range(players)
    ]
    for level in range(levels):
        for event, column in EVENTS.items():
            counts = np.array([each[level, event] for each in slow])
            error = np.sqrt(
                max(counts.var(), means[level, column] / 2) / players + errors[level, column] ** 2
            )
            assert abs(means[level, column] - counts.mean()) <= 4.5 * error, (level, event)


@pytest.mark.slow
@pytest.mark.parametrize("games", [200, 20_000])
def test_intervals_hold_the_games_doubt_and_the_players_luck(games):
    """`tests.bench.journeys` has enough seeds to tell 92% from 95%."""
    assert coverage([0.7, 0.3, 0.5], games, range(60), 10_000, draws=100) >= 0.87


@pytest.mark.slow
def test_each_kind_of_player_has_its_own_figures_even_a_rare_one(monkeypatch):
    bots = {"casual": (0.97, [0.4, 0.1, 0.3]), "expert": (0.03, [0.8, 0.4, 0.6])}
    settings = {"days": 1, "sessions_per_day": 1, "attempts_per_session": 6, "lives": 0}
    settings |= {"quit": QUIT, "players": 20_000}
    held = Counter()
    for seed in range(60):
        for bot, figures in journeys_of(bots, 200, seed, 100, **settings).by_bot.items():
            found = figures["base"].estimate(("all", "finished"))
            held[bot] += found.low <= finishing(bots[bot][1], 6) <= found.high
    assert min(held[bot] for bot in bots) >= 52

    monkeypatch.setattr("simtiles.journeys.figures._PLAYERS_OF_A_DRAW", _PLAYERS_OF_A_DRAW)
    found = journeys_of(bots, 200, 1, **settings).by_bot["expert"]["base"]
    truths = [
        finishing(rates, 6)
        for rates in np.random.default_rng(1).binomial(200, bots["expert"][1], (2000, 3)) / 200
    ]
    needed = 2 * 1.96 * np.sqrt(np.var(truths) + np.mean(truths) * (1 - np.mean(truths)) / 600)
    found = found.estimate(("all", "finished"))
    assert found.high - found.low == pytest.approx(needed, rel=0.3)


def test_the_tables_of_each_kind_add_up_and_stalls_are_given_for_each_day():
    bots = "[bots.random]\n[bots.lucky]\nkind = 'random'\n"
    given = "days = 3\nsessions_per_day = 1\nattempts_per_session = 1\nlives = 0\n"
    run = journey(given + "mix = { random = 0.75, lucky = 0.25 }\n" + bots)
    whole, kinds = run.table("journey"), run.table("journey_players")
    assert [name for name in kinds.columns if name != "bot"] == whole.columns
    mixed = sum(s * kinds.filter(bot=b)["mean"] for b, s in (("random", 0.75), ("lucky", 0.25)))
    assert mixed.to_list() == pytest.approx(whole["mean"].to_list(), abs=0.002)

    first, second = binom.sf(2, 6, 0.5), binom.sf(2, 4, 0.5)
    truths = {
        (1, "1"): 1 - first,
        (1, "2"): first,
        (2, "1"): (1 - first) ** 2,
        (2, "2"): first * (1 - second) + (1 - first) * first,
        (2, "3"): first * second,
    }
    for (day, level), truth in truths.items():
        row = run.table("journey_stalls").filter(day=day, level=level).row(0, named=True)
        assert abs(row["mean"] - truth) < row["high"] - row["low"] < 0.07


def test_a_long_pack_keeps_the_worst_stalls_of_each_day():
    rates = [1.0] * 60
    rates[3] = rates[47] = 0.1
    settings = {"days": 2, "sessions_per_day": 1, "attempts_per_session": 30, "players": 5000}
    figures = journeys_of({"a": (1.0, rates)}, 200, 1, 20, lives=0, **settings).figures["base"]
    assert figures.estimate(((1, "3"), "stalled")).mean > 0.02
    assert figures.estimate(((2, "47"), "stalled")).mean > 0.2
    assert sum(isinstance(place, tuple) for place, _ in figures.keys) == 40


def test_a_level_that_was_never_won_is_a_bound_and_no_wall():
    found = journeys_over([0.9, 0], 200, 1, lives=0, players=2000, days=3).estimate(
        ("all", "finished")
    )
    assert found.mean == 0 and 0.5 < found.high < 0.9  # 96 attempts at a rate that may be 1%
    write("levels/2.toml", "move_limit = 2")
    assert "lower bound" in command(f"journey {write('s.toml', PACK)} {PLUGIN} --games 50").out


def test_variations_are_compared_on_the_same_players():
    variants = "[variants.bonus]\njourney.streak = ['lucky']\n[variants.lucky]\nchance = 0.55\n"
    variants += "[variants.same]"
    run = journey(f"days = 1\nsessions_per_day = 1\nlives = 2\n{variants}")
    assert run.table("journey")["variant"].unique(maintain_order=True).to_list() == [
        "base",
        "bonus",
        "same",
    ]
    bonus, same = (figure(run, "finished", variant=name) for name in ("bonus", "same"))
    assert bonus["change_low"] > 0 == same["change_low"] == same["change_high"]
    varied = journey("days = 1\nsessions_per_day = 1", vary=["journey.lives=2..3"], out="varied")
    assert (
        figure(varied, "finished", variant="journey.lives=2")["mean"]
        == figure(run, "finished")["mean"]
    )
    assert figure(varied, "finished", variant="journey.lives=3")["change_low"] > 0


@pytest.mark.slow
def test_checks_guard_a_journey_in_ci():
    checks = "\n".join(
        f"[[checks]]\nmetric = 'journey:{metric}'\n{bounds}"
        for metric, bounds in (
            ("finished", "against = 'baseline'\nmax_drop = 0.03"),
            ("attempts", "max = 3"),
        )
    )
    write("s.toml", f"{PACK}days = 1\nsessions_per_day = 1\n{checks}")
    line = f"check s.toml {PLUGIN} --json"
    assert "there is no baseline" in command(line).err
    assert command(line, "--save-baseline", "b.json", "--undecided", "pass").code == 0
    saved = json.loads(Path("b.json").read_text())["journeys"]
    assert command(line, "--save-baseline", "b.json", "--level", 1).code == 0
    assert json.loads(Path("b.json").read_text())["journeys"] == saved
    for changes, status in (((), "pass"), (("--set", "journey.lives=1"), "fail")):
        results = json.loads(command(line, "--baseline", "b.json", *changes).out)["checks"]
        assert Counter(r["metric"] for r in results)["journey:attempts"] == 3
        assert [r["status"] for r in results if r["metric"] == "journey:finished"] == [status]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("live = 3", "journey.live: unknown key; did you mean 'lives'?"),
        ("offer = { moves = 5 }", "journey.offer.take: this key is required"),
        ("quit = { after_loss = 5 }", "for 5% write 0.05"),
        ("quit = 0.05", "write a table with some of after_win"),
        ("[variants.more]\nlives = 9", "did you mean journey.lives?"),
        ("mix = { random = 0.5 }", "the shares add up to 0.5"),
        ("mix = { casual = 1 }", "journey.mix: no bot 'casual'"),
        ("streak = ['boost']", "no variant 'boost'"),
        ("minutes_per_attempt = 999", "no attempt fits"),
        ("days = 3000\nattempts_per_session = 100", "over the limit"),
        ("[rules.journey]\nlives = 1", "write [journey] in the scenario"),
        ("[[checks]]\nmetric = 'journey:done'\nmin = 0", "a journey has no 'done'"),
        ("[[checks]]\nmetric = 'journey:finished'\nmin = 40", "for 40% write 0.4"),
    ],
)
def test_bad_settings_get_one_message(text, words):
    code, _, err = command(f"journey {write('s.toml', PACK + text)} {PLUGIN}")
    assert (
        code == 2 and words in err and len(err.splitlines()) == 1 and not Path("reports").exists()
    )


def test_a_game_that_cannot_be_won_has_no_journey():
    assert "cannot be won" in cli("journey", write("s.toml", "game = 'tapmerge'")).err


def test_an_offer_wins_the_games_that_a_higher_limit_wins():
    level = {"move_limit": 8, "goals": {"score": 2500}}
    scenario = {"game": "match3", "games": 300, "rules": level, "bots": {"greedy": {}}}
    given = {"players": 50_000, "days": 1, "sessions_per_day": 1, "attempts_per_session": 1}
    given["offer"] = {"moves": 7, "when": "loss", "take": 1}
    run = simtiles.journey(scenario | {"journey": given}, workers=1, report=False)
    longer = simtiles.measure(scenario, overrides={"move_limit": 15}, workers=1)
    assert figure(run, "finished")["mean"] == pytest.approx(
        longer.filter(metric="win_rate")["mean"].item(), abs=0.01
    )
