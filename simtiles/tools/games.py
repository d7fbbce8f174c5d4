"""Finding games of a stored run by their columns, and exporting them as logs."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import polars as pl

from simtiles.core.errors import InputError, suggest
from simtiles.core.shell import command
from simtiles.logs.export import log_games
from simtiles.play.job import Job
from simtiles.play.pool import Pool
from simtiles.runner.options import with_plugin
from simtiles.scenario.level_names import pick_name
from simtiles.scenario.metrics import read_test
from simtiles.scenario.model import KEYS, Scenario
from simtiles.scenario.plugins import Offered, Plugins, gather
from simtiles.scenario.values import check_whole_number
from simtiles.store.destinations import LOGS, check_destinations, destination
from simtiles.store.files import PathLike
from simtiles.store.folder import open_run
from simtiles.store.parts import SHARED_COLUMNS
from simtiles.store.run import Run
from simtiles.tools.replay import check_row

MAX_LIMIT = 100_000
_EXPORTED_AT_ONCE = 20


def games(
    run: PathLike | Run,
    where: str | Sequence[str] = (),
    *,
    sort: str | None = None,
    descending: bool = False,
    limit: int = 20,
    export: PathLike | None = None,
    plugins: Plugins = (),
    workers: int | None = None,
) -> pl.DataFrame:
    """The first `limit` games that meet every condition, such as "max_combo >= 10" or "end = won".

    Each row has its `replay` command. `export` writes their logs to that file.
    """
    stored = open_run(run)
    check_whole_number("limit", limit, 1, MAX_LIMIT)
    logs = destination("--export", export, LOGS)
    check_destinations([logs], stored.scenario, stored.path)
    if logs:
        stored.refuse_replay()
        stored.scenario.game.follower_type()
    found = stored.games
    for text in [where] if isinstance(where, str) else where:
        found = found.filter(_condition(text, stored))
    if sort is not None:
        # Ties keep the run's order, so the same command always lists the same games.
        places = [pl.col(key).cast(pl.Enum(stored.scenario.names(key))) for key in KEYS]
        by = [_column(sort.strip().lower(), stored, "--sort"), *places, "game"]
        found = found.sort(by, descending=[descending] + [False] * (len(by) - 1))
    table = found.head(limit).collect(engine="streaming")
    if logs:
        if table.is_empty():
            raise InputError(f"--export {export}: no game matches, so nothing was written")
        with Pool(workers) as pool:
            logs.write(_logs(stored, table, gather(plugins), pool))
    commands = (
        list(_commands(stored, table))
        if stored.can_replay and stored.scenario.game.has_moves
        else [None] * len(table)
    )
    return table.with_columns(replay=pl.Series(commands, dtype=pl.String))


def _column(name: str, run: Run, flag: str) -> pl.Expr:
    known = ["game", *KEYS, "end", "won", *SHARED_COLUMNS[2:], *run.manifest["scenario"]["columns"]]
    if name not in known:
        raise InputError(f"{flag}: there is no column {name[:40]!r}; {suggest(name, known)}")
    return (pl.col("end") == "won").cast(int) if name == "won" else pl.col(name)


def _condition(text: str, run: Run) -> pl.Expr:
    if not (found := re.fullmatch(r"\s*(\w+)\s*(.*?)\s*", text[:300])):
        raise InputError(f'--where {text[:60]!r}: write a condition, like "max_combo >= 10"')
    name, test = found[1].lower(), found[2]
    column = _column(name, run, "--where")
    if name in (*KEYS, "end"):
        if not (parts := re.fullmatch(r"""(==?|!=)\s*(["']?)(.+)\2""", test)):
            raise InputError(f"--where {text[:60]!r}: write {name} = NAME or {name} != NAME")
        offered = run.scenario.game.end_names[1:] if name == "end" else run.scenario.names(name)
        same = column == pick_name(parts[3], offered, name, "--where")
        return ~same if parts[1] == "!=" else same
    if not (read := read_test(" ".join(test.lower().split()) or "!= 0", text)):
        raise InputError(f'--where {text[:60]!r}: write it like "{name} >= 10" or "{name} in 5..9"')
    inside = column.cast(pl.Float64).is_between(*read[1])
    return ~inside if read[0].startswith("!=") else inside


def _commands(run: Run, table: pl.DataFrame) -> Iterator[str]:
    varying = [key for key in KEYS if len(run.scenario.names(key)) > 1]
    plugin_bots = {
        setup.bot for setup in run.scenario.setups if setup.own or setup.kind not in setup.game.bots
    }
    plugins = [("plugin", file) for file in run.manifest["plugins"]]
    for row in table.select("game", *varying).iter_rows(named=True):
        is_plugin = row.get("bot", run.scenario.setups[0].bot) in plugin_bots
        yield command("replay", str(run.path), [*row.items(), *(plugins if is_plugin else ())])


@dataclass(frozen=True, eq=False)
class _Export(Job):
    """Its result is each game's line of the log, and its row as it was played now."""

    scenario: Scenario  # of one setup
    numbers: list[int]

    def __str__(self) -> str:
        return f"exporting game {self.numbers[0]} of {self.scenario.setups[0]}"

    def do(self, seconds: float) -> list[tuple[bytes, dict[str, int]]]:
        logs = log_games(self.scenario, self.scenario.setups[0], self.numbers)
        return [(f"{json.dumps(log, separators=(',', ':'))}\n".encode(), row) for log, row in logs]


def _exports(run: Run, table: pl.DataFrame, plugins: Offered) -> Iterator[_Export]:
    for key, group in groupby(table.select(*KEYS, "game").iter_rows(), lambda row: row[:-1]):
        alone = replace(run.scenario, setups=(with_plugin(run.scenario.by_key[key], plugins),))
        numbers = [row[-1] for row in group]
        for start in range(0, len(numbers), _EXPORTED_AT_ONCE):
            yield _Export(alone, numbers[start : start + _EXPORTED_AT_ONCE])


def _logs(run: Run, table: pl.DataFrame, plugins: Offered, pool: Pool) -> Iterator[bytes]:
    stored = table.iter_rows(named=True)
    for job, logs in pool.streamed(_exports(run, table, plugins)):
        for line, played in logs:
            check_row(run, job.scenario.setups[0], played, next(stored))
            yield line
