"""Each kind of finding, with a run that has it and one that does not."""

import pytest

import simtiles
from simtiles.studies import presenter_of
from tests.support import quick_run, write

TAP, MATCH = {"game": "tapmerge", "games": 1000}, {"game": "match3", "games": 1000}
BOTS = {"bots": {"random": {}, "greedy": {}}}


def checked(**bounds):
    return TAP | {"checks": [{"metric": "moves", **bounds}]}


def pack(*scores):
    return MATCH | {"rules": {"move_limit": 10}, "levels": scores}


CASES = {
    "change": (
        TAP | {"variants": {"v": {"energy": 9}}},
        TAP | {"variants": {"v": {}}},
        "With v (an energy bar of 9 instead of 5), for the random bot: moves up from 7",
    ),
    "no_change": (
        TAP | {"variants": {"v": {}}},
        TAP | {"variants": {"v": {"energy": 9}}},
        "more than 1% with v",
    ),
    "fail": (checked(min=9), checked(min=1), "moves at least 9"),
    "undecided": (checked(min=7.2), checked(min=1), "games should decide it"),
    "passed": (checked(min=1), checked(min=9), "passes"),
    "capped": (TAP | {"max_moves": 2}, TAP, "1,000 games were cut off"),
    "unusual rare": (
        MATCH | {"rules": {"rows": 4, "columns": 5}},
        MATCH,
        "rainbow almost never appears",
    ),
    "unusual dead": (
        MATCH | {"rules": {"specials": [], "rows": 4}},
        MATCH | {"rules": {"specials": []}},
        "Dead boards are frequent",
    ),
    "never_won": (pack(500, 10**6), pack(500, 600), "the random bot on 1"),
    "no_goal": (pack(500, 0), pack(500, 600), "the pack's figures leave out 1."),
    "spike": (pack(500, 2500, 500), pack(500, 600, 700), "the random bot on 1"),
    "no_skill": (
        TAP | {"bots": {"random": {}, "greedy": {"mistakes": 0.99}}},
        TAP | BOTS,
        "does not separate",
    ),
}


def texts(run, kind):
    return [finding.text for finding in presenter_of(run).findings() if finding.kind == kind]


def play(scenario, folder):
    if "levels" in scenario:
        for number, score in enumerate(scenario["levels"]):
            write(f"{folder}/{number}.toml", f"goals.score = {score}" if score else "colors = 5")
        scenario = scenario | {"levels": f"{folder}/*.toml"}
    return quick_run(scenario)


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
def test_findings_of_a_run(case):
    having, lacking, words = CASES[case]
    kind = case.split()[0]
    assert any(words in text for text in texts(play(having, "a"), kind))
    assert not texts(play(lacking, "b"), kind)


def test_findings_of_studies():
    quick = {"workers": 1, "report": False}

    def kinds(run):
        return {finding.kind for finding in presenter_of(run).findings()}

    assert kinds(quick_run(TAP)) == {"overview"}
    assert kinds(quick_run(TAP, precision=["moves=0.001"])) == {"overview", "imprecise"}
    assert kinds(simtiles.sweep(TAP, ["energy=3..5"], **quick)) == {"sweep"}
    assert kinds(simtiles.tune(TAP, ["energy=3..20"], ["moves=14"], **quick).run) == {
        "tuned",
        "change",
    }
    assert kinds(simtiles.tune(TAP, ["energy=3..20"], ["moves=999"], **quick).run) == {
        "unreachable",
        "change",
    }
