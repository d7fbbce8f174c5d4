import json
import shlex
from pathlib import Path
from xml.etree import ElementTree

import pytest

import simtiles
from tests.support import cli, write

QUICK = ("--no-report", "--workers", 1)


def check(text, *flags, game="tapmerge", top=""):
    return cli(
        "check",
        write("s.toml", f'game = "{game}"\ngames = 2000\n{top}\n[[checks]]\n{text}'),
        *QUICK,
        *flags,
    )


@pytest.mark.parametrize(
    ("bounds", "flags", "code"),
    [
        ("min = 7\nmax = 7.5", (), 0),
        ("min = 8", (), 1),
        ("max = 7", (), 1),
        ("min = 7.2", ("--games", 2000), 3),
        ("min = 7.2", ("--games", 2000, "--undecided", "pass"), 0),
    ],
)
def test_inside_outside_and_between(bounds, flags, code):
    assert check(f'metric = "moves"\n{bounds}', *flags).code == code  # the true mean is 7.23


def test_an_undecided_check_says_how_many_games_would_decide_it():
    (result,) = json.loads(check('metric = "moves"\nmin = 7.15', "--json", "--games", 1000).out)[
        "checks"
    ]
    assert result["status"] == "undecided"
    assert check('metric = "moves"\nmin = 7.15', "--games", result["games_needed"]).code == 0


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ('metric = "moves"\nmax = 20', 3),
        ('metric = "moves"\nmin = 20', 3),
        ('metric = "moves"\nmin = 5', 0),
        ('metric = "moves"\nmax = 5', 1),
        ('metric = "median(moves)"\nmax = 9', 0),
        ('metric = "end_capped"\nmax = 0.01', 1),
    ],
)
def test_capped_games_leave_undecided_what_they_could_overturn(text, code):
    result = check(text, top="max_moves = 10")
    assert result.code == code
    assert ("capped games could overturn" in result.out) == (code == 3)


@pytest.mark.parametrize(
    ("bound", "code"),
    [
        ('max_drop = "11%"', 0),
        ('max_drop = "9%"', 1),
        ("max_drop = 50", 0),
        ("max_drop = 30", 1),
        ("max_rise = 0", 0),
    ],
)
def test_against_base(bound, code):
    top = "[variants.cheap]\ntile_score = 9"  # exactly 10% less, which is about 42
    assert check(f'metric = "score"\nagainst = "base"\n{bound}', top=top).code == code


BASELINE = 'metric = "score"\nagainst = "baseline"\nmax_drop = "1%"\nmax_rise = "1%"'


@pytest.mark.parametrize("text", [BASELINE, 'metric = "moves"\nmin = 1'])
def test_unchanged_rules_pass_their_baseline_and_a_changed_bomb_fails_it(text):
    flags = {"game": "match3", "top": "[bots.greedy]"}
    assert check(text, "--save-baseline", "b.json", **flags).code == 0
    saved = Path("b.json").read_bytes()
    assert check(text, "--baseline", "b.json", "--save-baseline", "b.json", **flags).code == 0
    assert Path("b.json").read_bytes() == saved

    outputs = ("--junit", "out/j.xml", "--markdown", "out/s.md", "--set", "bomb_radius=4")
    assert check(text, "--baseline", "b.json", *outputs, **flags).code == 1
    suite = ElementTree.parse("out/j.xml").find("testsuite")
    failures = suite.findall("testcase/failure")
    assert int(suite.get("failures")) == len(failures) > 0
    assert int(suite.get("tests")) == len(suite.findall("testcase"))
    command = failures[0].text.partition("Reproduce with: ")[2]
    assert command in Path("out/s.md").read_text()
    again = cli(*shlex.split(command)[1:], *QUICK)
    assert again.code == 1 and failures[0].get("message").removeprefix("fail: ") in again.out


def test_entries_that_the_baseline_lacks_or_has_extra_are_listed():
    check(BASELINE, "--save-baseline", "b.json", top="[variants.old]")
    code, out, _ = check(
        BASELINE,
        "--baseline",
        "b.json",
        "--markdown",
        "s.md",
        "--missing",
        "warn",
        top="[variants.new]",
    )
    for text in (out, Path("s.md").read_text()):
        assert "Not in the baseline: variant new" in text
        assert "Only in the baseline: level main, variant old" in text
    assert code == 0 and "skipped 2" in out


@pytest.mark.parametrize(
    ("text", "flags", "reason"),
    [
        ('metric = "mvoes"\nmin = 1', (), "unknown metric"),
        ('metric = "end_energy"\nmax = 5', (), "for 5% write 0.05"),
        ('metric = "moves"\nmin = 1\nbot = "expert*"', (), "matches nothing"),
        ('metric = "moves"\nagainst = "base"\nmax_drop = 1', (), "no variant to compare"),
        (BASELINE, (), "there is no baseline"),
        (BASELINE, ("--baseline", "s.toml"), "not a baseline"),
        ('metric = "moves"\nmin = 1', ("--junit", "."), "this is a folder"),
    ],
)
def test_a_check_that_cannot_be_judged_is_refused_before_any_game(text, flags, reason):
    code, _, err = check(text, *flags)
    assert code == 2 and reason in err
    assert not Path("reports").exists()


def test_an_expression_that_the_baseline_lacks_is_measured_on_its_rules():
    check(BASELINE, "--save-baseline", "b.json")
    write("s.toml", Path("s.toml").read_text().replace("score", "p90(score)"))
    options = {"baseline": "b.json", "overrides": {"tile_score": 5}, "workers": 1, "report": False}
    (result,) = simtiles.check("s.toml", **options).results
    assert (result.status, result.value) == ("fail", result.base / 2)
