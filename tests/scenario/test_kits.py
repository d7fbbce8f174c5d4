"""A plugin's own level format, and tuning the files of kits."""

import codecs
import re
from pathlib import Path

import pytest

from simtiles import InputError
from tests.scenario import test_kits_bubble as bubble
from tests.scenario import test_kits_candy as candy
from tests.scenario import test_kits_garden as garden
from tests.scenario import test_kits_sugar as sugar
from tests.scenario.kit_samples import rules_of
from tests.support import ROOT, command, write

KIT_FILES = (".txt", ".json", ".asset")


def test_the_reader_in_the_docs_works_and_a_scenario_alone_runs_no_code():
    page = (ROOT / "docs" / "own-files.md").read_text()
    code, sample = (re.search(f"```{kind}\n(.*?)```", page, re.S)[1] for kind in ("python", "text"))
    assert len(code.splitlines()) < 40
    write("reader.py", code)
    write("1.lvl", sample)
    rules = rules_of("1.lvl", "our_format", plugins=["reader.py"])
    assert (rules.move_limit, rules.grid[2][1], rules.goals.clear) == (
        20,
        "crate1",
        {"crate": "all"},
    )
    with pytest.raises(InputError, match="load your own with --plugin"):
        rules_of("1.lvl", "our_format")
    write("1.lvl", sample.replace("B", "Q", 1))
    with pytest.raises(InputError, match=r"1.lvl: line 6: .*reader.py, line \d+"):
        rules_of("1.lvl", "our_format", plugins=["reader.py"])


def tuned(game, levels, level_format, vary, flags=""):
    """The level's only candidate meets its target, and its own rules do not."""
    top = f'game = "{game}"\nlevels = "{levels}"\nlevel_format = "{level_format}"\ngames = 60\n'
    write("s.toml", top + "[bots.greedy]")
    write("t.csv", f"level,win_rate\n{Path(levels).stem},>=0.3\n")
    return command(f"tune s.toml --vary {vary} --targets t.csv --write --out run {flags}")


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*.*") if path.suffix in KIT_FILES}


def a_garden():
    garden.level(limit="0/1", targets=[garden.target(1, 900)])
    return "match3", *garden.GARDEN


def a_candy():
    candy.level(limit=1, goals=[candy.typed("ReachScoreGoal", score=900)])
    return "match3", *candy.CANDY


def a_sugar():
    sugar.level(sugar.plain(side=6), limit=1, star1=900)
    return "match3", *sugar.SUGAR


def a_bubble():
    write("Levels/1.asset", re.sub(r"NumBubbles: \d+", "NumBubbles: 1", bubble.asset()))
    return "bubble", "Levels/1.asset", "bubble-shooter-kit"


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
@pytest.mark.parametrize(
    ("kit", "vary", "changes"),
    [
        (
            a_garden,
            "move_limit=33 --vary goals.collect.a=5",
            {b"LIMIT 0/1": b"LIMIT 0/33", b'"targetCount": 900': b'"targetCount": 5'},
        ),
        (
            a_candy,
            "move_limit=33 --vary goals.score=50",
            {b'"limit": 1': b'"limit": 33', b'"score": 900': b'"score": 50'},
        ),
        (
            a_sugar,
            "move_limit=33 --vary goals.score=50 --vary colors=5",
            {b'"limit": 1': b'"limit": 33', b": 900,": b": 50,", b'Limit": 4': b'Limit": 5'},
        ),
        (a_bubble, "move_limit=99", {b"NumBubbles: 1": b"NumBubbles: 99"}),
    ],
)
def test_tune_writes_the_numbers_of_a_kit_and_no_other_byte(kit, vary, changes, ending):
    given = kit()
    for path, content in contents().items():
        path.write_bytes(codecs.BOM_UTF8 + content.replace(b"\n", ending))
    expected = contents()
    for old, new in changes.items():
        assert sum(content.count(old) for content in expected.values()) == 1
        expected = {path: content.replace(old, new) for path, content in expected.items()}
    assert tuned(*given, vary).code == 0 and not Path("run/changes.csv").exists()
    assert {path: path.read_bytes() for path in expected} == expected


@pytest.mark.parametrize(
    ("goal", "vary", "row"),
    [
        (garden.target(0, 5000), "tile_score=2000", "1,tile_score,10,2000"),  # no field has it
        (garden.target(2, 1), "move_limit=300", "1,move_limit,2,300"),  # a chance follows from it
    ],
)
def test_tune_lists_what_a_kits_files_cannot_hold(goal, vary, row):
    garden.level(limit="0/2", targets=[goal])
    before = contents()
    code, out, _ = tuned("match3", *garden.GARDEN, vary)
    assert code == 0 and "changes.csv" in out
    assert Path("run/changes.csv").read_text().split() == ["level,rule,old,new", row]
    assert {path: path.read_bytes() for path in before} == before
