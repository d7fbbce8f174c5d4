import csv
import errno
import json
from pathlib import Path

import pytest

import simtiles
from simtiles import InputError, RunError
from simtiles.store.manifest import write_manifest
from tests.support import cli, command, quick_run, write

SCENARIO = {"game": "tapmerge", "games": 100}


def test_what_a_run_folder_holds():
    run = quick_run(write("my.toml", "game = 'tapmerge'\ngames = 100\n[variants.v]"))
    assert run.path == Path("reports/my")
    manifest = json.loads((run.path / "run.json").read_text())
    assert (manifest["format"], manifest["complete"], manifest["digest"]) == (4, True, run.digest)
    for name, columns in {
        "summary": "metric,mean,low,high,sd,n",
        "distributions": "name,value,count",
        "curves": "name,x,y,low,high",
        "compare": "metric,base,value,diff,low,high,verdict",
    }.items():
        assert (run.path / f"{name}.csv").read_text().startswith(f"level,variant,bot,{columns}")
    games = run.games.collect()
    assert (
        " ".join(games.columns[:10])
        == "level variant bot game end won moves score max_combo merges"
    )
    assert games["game"].to_list() == [*range(100)] * 2
    assert run.summary.filter(variant="v", metric="score")["mean"].item() == games["score"].mean()


def test_the_digest_follows_the_rows_alone():
    plain = quick_run(SCENARIO).digest
    assert quick_run(SCENARIO | {"title": "x", "rules": {"refill_cap": 999}}).digest == plain
    assert plain not in {
        quick_run(SCENARIO, **change).digest for change in ({"seed": 2}, {"games": 101})
    }


@pytest.mark.parametrize("name", ["notes.txt", "run.json"])
def test_a_folder_that_is_not_a_run_is_never_written_into(name):
    write(f"out/{name}", '{"format": 1}')
    with pytest.raises(InputError, match="not a simtiles run"):
        quick_run(SCENARIO, out="out")
    assert [path.name for path in Path("out").iterdir()] == [name]


def fail_after(monkeypatch, method, calls):
    original, left = getattr(Path, method), iter(range(calls))

    def failing(*arguments):
        if next(left, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")
        return original(*arguments)

    monkeypatch.setattr(Path, method, failing)


def test_a_full_disk_keeps_the_finished_run_and_the_successor_resumes(monkeypatch):
    old = quick_run(SCENARIO | {"variants": {"v": {}}}, out="out").digest
    write("out/notes.txt", "mine")
    flags = (
        "run",
        write("s.toml", "game = 'tapmerge'\ngames = 100"),
        "--seed",
        2,
        "--chunk",
        10,
        "--out",
        "out",
        "--no-report",
        "--workers",
        1,
    )
    with monkeypatch.context() as disk:
        fail_after(disk, "write_bytes", 4)
        code, _, err = cli(*flags)
    assert code == 4 and "No space left on device" in err and "Traceback" not in err
    assert (
        simtiles.open_run("out").digest == old
        and len(simtiles.open_run("out").games.collect()) == 200
    )
    assert "30 games are kept" in cli(*flags).err
    assert simtiles.open_run("out").digest == quick_run(SCENARIO, seed=2).digest
    assert Path("out/notes.txt").read_text() == "mine" and not Path("out/compare.csv").exists()


@pytest.mark.parametrize("renames", range(5))
def test_a_crash_while_replacing_a_run_loses_nothing(monkeypatch, renames):
    quick_run(SCENARIO, out="out")
    with monkeypatch.context() as disk, pytest.raises(RunError):
        fail_after(disk, "rename", renames)
        quick_run(SCENARIO, out="out", seed=2)
    run, expected = simtiles.open_run("out"), quick_run(SCENARIO, seed=2)
    assert run.games.collect().equals(expected.games.collect()) and run.summary.equals(
        expected.summary
    )


def test_a_changed_scenario_never_mixes_with_old_parts(monkeypatch):
    with monkeypatch.context() as disk, pytest.raises(RunError):
        fail_after(disk, "write_bytes", 4)
        quick_run(SCENARIO, out="out", chunk=10)
    changed = {"overrides": {"energy": 6}}
    assert quick_run(SCENARIO, out="out", **changed).digest == quick_run(SCENARIO, **changed).digest


def test_a_damaged_or_missing_part_is_named():
    quick_run(SCENARIO, out="out", chunk=50)
    part = max(Path("out/games").iterdir())
    part.write_bytes(part.read_bytes().replace(b"PAR1", b"PAR2"))
    assert cli("report", "out")[::2] == (4, f"error: {part} is damaged; run the scenario again\n")
    part.unlink()
    assert "games 50 to 99 of variant base, bot random are missing" in cli("report", "out").err


def test_replay_notices_a_row_that_it_cannot_reproduce():
    manifest = quick_run(SCENARIO, out="out").manifest
    manifest["scenario"]["setups"][0]["rules"]["energy"] = 6
    write_manifest(Path("out"), manifest)
    code, _, err = cli("replay", "out")
    assert code == 4 and "is stored" in err


@pytest.mark.slow
def test_no_name_becomes_a_formula_or_leaves_the_folder(tmp_path):
    names = ["=1+1", "+a", "-b", "@c", "'d", "../../e", "1", 'f,"g']
    scenario = SCENARIO | {
        "variants": {name: {} for name in names},
        "bots": {"=x": {"kind": "random"}},
    }
    run = quick_run(scenario, out="a/b/out [1]", report=True)
    for path in run.path.glob("*.csv"):
        cells = [cell for row in csv.reader(path.open()) for cell in row[:3]]
        assert not any(cell.startswith(tuple("=+-@")) for cell in cells)
    assert run.summary["variant"].unique(maintain_order=True).to_list() == ["base", *names]
    assert set(run.games.collect()["variant"]) == {"base", *names}
    assert all(run.path.resolve() in path.parents for path in tmp_path.rglob("*") if path.is_file())


def test_a_user_s_table_is_never_lost_and_litter_stops_nothing():
    write("s.toml", "game = 'tapmerge'\ngames = 20\n[[checks]]\nmetric = 'moves'\nmin = 1")
    assert command("check s.toml --save-baseline b.json --out first").code == 0
    assert command("check s.toml --baseline b.json --out o").code == 0  # which plays nothing
    mine = write(Path("o/levels.csv"), "mine")
    assert "no run wrote" in command("check s.toml --baseline b.json --out o").err
    mine.unlink()
    write("o/.DS_Store", ""), write("o/.next/.DS_Store", "")
    assert command("run s.toml --out o").code == 0 and not Path("o/.next").exists()
