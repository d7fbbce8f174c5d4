"""No flag that writes may lose a user's file."""

import json
import shutil
import time
from pathlib import Path
from unittest import mock

import pytest

import simtiles
from simtiles.runner.runner import Runner
from simtiles.scenario.toml_edits import edited
from tests.support import ROOT, cli, command, write

SAMPLES = ROOT / "tests/formats/commands-3"
# Each with a file that it wrote in the last release.
FLAGS = {
    "train pack.toml --rounds 1 --level 2 --save": "weights.json",
    "calibrate live.toml --data synthetic.csv --save": "players.json",
    "check pack.toml --save-baseline": "baseline.json",
    "deals pack.toml --deals 3 --tries 2 --kindest 1 --export": "deals.jsonl",
    "check pack.toml --baseline check.json --junit": None,
    "check pack.toml --baseline check.json --markdown": None,
    "games check --export": None,
    "show pack.toml --level 1 --png": None,
    "replay pack.toml --gif": None,
}
OTHERS = {"notes.json": '{"format": 1}', "notes.md": "## Notes\n", "client.jsonl": '{"board": []}'}


@pytest.fixture
def pack():
    for name in ("pack.toml", "live.toml", "synthetic.csv", *filter(None, FLAGS.values())):
        shutil.copy(SAMPLES / name, name)
    shutil.rmtree("levels")
    for name in ("levels", "live", "check"):
        shutil.copytree(SAMPLES / name, name)
    shutil.copy("baseline.json", "check.json")


def typed(line, path):
    plays = line.split()[0] not in ("games", "show", "replay")
    return command(line, path) if plays else cli(*line.split(), path)


@pytest.mark.parametrize("line", FLAGS)
def test_a_file_of_another_kind_is_refused_before_any_game(line, pack):
    others = [write(*each) for each in OTHERS.items()]
    others += [name for name in FLAGS.values() if name and name != FLAGS[line]]
    with mock.patch("simtiles.play.lockstep.Lockstep.deal", side_effect=AssertionError):
        for name in [*others, "pack.toml", "levels/1.toml"]:
            before = Path(name).read_bytes()
            code, _, err = typed(line, name)
            assert (code, Path(name).read_bytes()) == (2, before) and "overwrite" in err, name


@pytest.mark.slow
@pytest.mark.parametrize("line", FLAGS)
def test_a_flag_replaces_what_it_wrote_itself(line, pack):
    for _ in range(2 if FLAGS[line] is None else 1):
        assert typed(line, FLAGS[line] or "written").code in (0, 1, 3)
    assert Path(FLAGS[line] or "written").stat().st_size


def test_what_the_scenario_reads_is_not_written_as_something_else(pack):
    write("pack.toml", f"players = 'model.json'\n{Path('pack.toml').read_text()}")
    assert "an input file" in command("train pack.toml --save model.json").err
    assert "read it as a level" in command("train pack.toml --save levels/w.json").err
    write(
        "pack.toml",
        Path("pack.toml").read_text().replace(".greedy]", ".trained]\nweights = 'weights.json'"),
    )
    assert "an input file" in command("deals pack.toml --kindest 1 --export weights.json").err
    assert (
        "of match3"
        in command("check --save-baseline baseline.json", write("t.toml", "game = 'tapmerge'")).err
    )


@pytest.mark.slow
def test_finding_nothing_better_replaces_nothing(pack):
    theirs = write("theirs.json", '{"format": 1, "game": "match3", "weights": {"rainbows": 7}}')
    before = Path(theirs).read_text()
    found = json.loads(command("train pack.toml --rounds 1 --games 2 --json --save", theirs).out)
    assert (found["gained"], found["saved"], Path(theirs).read_text()) == (False, None, before)


@pytest.mark.slow
def test_suggest_removes_only_its_own_unedited_files_for_the_same_level(pack):
    def suggested(level, count):
        options = {"levels": level, "count": count, "games": 300, "workers": 1, "report": False}
        return simtiles.suggest("pack.toml", "win_rate=0.02..0.2", **options).table["file"]

    folder = Path("reports/pack-suggest")
    first, second, *_ = suggested("2", 3)
    mine = [write(folder / "suggestions/mine.toml", "mine"), write(folder / first, "# edited")]
    suggested("1", 1)
    assert (folder / second).exists()
    (again,) = suggested("2", 1)
    assert again != first and "board" in (folder / again).read_text()
    assert [path.read_text() for path in mine] == ["mine", "# edited"]
    assert not (folder / second).exists()


def test_tune_keeps_the_changes_of_other_levels(pack):
    write("read.py", "import json\ndef studio(text):\n    return json.loads(text)")
    write("live.toml", f"level_format = 'studio'\n{Path('live.toml').read_text()}")
    for level in (5, 6):
        write("t.csv", f"level,win_rate\n{level},>=0.9")
        line = "tune live.toml --vary move_limit=20 --targets t.csv --write --plugin read.py"
        assert command(line).code == 0
    assert Path("reports/live-tune/changes.csv").read_text().split()[1:] == [
        "5,move_limit,3,20",
        "6,move_limit,3,20",
    ]


@pytest.mark.slow
@pytest.mark.usefixtures("blank_charts")
def test_a_user_s_files_stay_anywhere_in_a_run_folder():
    line = ("run", write("s.toml", "game = 'tapmerge'\ngames = 20"), "--workers", 1)
    assert cli(*line).code == 0
    charts = set(Path("reports/s/charts").iterdir())
    mine = {write(Path("reports/s", name), "mine") for name in ("charts/a.png", "games/a.parquet")}
    assert cli("report", "reports/s").code == cli(*line, "--seed", 2).code == 0
    assert all(path.exists() for path in mine | charts)
    assert cli(*line, "--no-report").code == 0
    assert {path for path in mine | charts if path.exists()} == mine
    data = write(Path("reports/s/players.csv"), "level,wins")
    assert "no run wrote this file" in cli(*line).err and data.exists()


@pytest.mark.parametrize("wanted", ["0.25..0.45", "0.02..0.1"])
def test_add_and_its_comments_stay(wanted, monkeypatch):
    monkeypatch.chdir("write")
    before = Path("level.toml").read_text()
    assert command(f"suggest s.toml --target win_rate={wanted} --edit moves --write").code == 0
    assert Path("level.toml").read_text().endswith(before[before.index("# A holiday") :])
    (rate,) = simtiles.measure("s.toml", workers=1).filter(metric="win_rate")["mean"]
    least, most = map(float, wanted.split(".."))
    assert least < rate < most


def test_where_nothing_would_be_left_of_the_sum_add_becomes_0(monkeypatch):
    monkeypatch.chdir("write")
    write("t.csv", "level,win_rate\nlevel.toml,<=0.1")
    assert command("tune s.toml --vary move_limit=2 --targets t.csv --write").code == 0
    assert Path("level.toml").read_text().endswith("# Remove after January\nmove_limit = 0\n")
    assert simtiles.load("s.toml").setups[0].rules.move_limit == 2


def meanwhile(act):
    play = Runner.play
    return mock.patch.object(Runner, "play", lambda *a, **k: (act(), play(*a, **k))[1])


@pytest.mark.parametrize("edit", ["bomb_radius = 1\n[bots.greedy]", "[bots.greedy]\nmistakes = 1"])
def test_nothing_is_written_once_the_scenario_was_edited(edit, monkeypatch):
    monkeypatch.chdir("write")
    before, text = Path("level.toml").read_text(), Path("s.toml").read_text()
    with meanwhile(lambda: write("s.toml", text.replace("[bots.greedy]", edit))):
        code, _, err = command("suggest s.toml --target win_rate=0.25..0.45 --edit moves --write")
    assert (code, Path("level.toml").read_text()) == (2, before) and "edited meanwhile" in err


@pytest.mark.slow
def test_generate_writes_all_of_its_levels_or_none(pack):
    line = "generate pack.toml --target win_rate=0.1..0.9 --count 2 --games 200 --into new"
    with meanwhile(lambda: write("new/new-02.toml", "mine")):
        code, _, err = command(line)
    assert code == 2 and "has appeared" in err
    assert [path.read_text() for path in Path("new").iterdir()] == ["mine"]


@pytest.mark.slow
def test_an_edit_takes_time_in_proportion_to_its_file():
    def seconds(lines):
        text = b"# like\r\n" * lines + b"move_limit = 5\n" + b"# like\r\n" * lines
        began = time.process_time()
        assert edited(text, {"move_limit": 6}, "") == text.replace(b"= 5", b"= 6")
        return time.process_time() - began

    assert seconds(8000) < 8 * 4 * seconds(1000)  # by the square, it would be 64 times
