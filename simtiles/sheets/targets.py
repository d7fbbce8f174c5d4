"""Targets from a sheet with a row for each level."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from simtiles.core.errors import InputError
from simtiles.core.text import fold_name
from simtiles.scenario.model import Scenario
from simtiles.sheets.levels import rows_of_levels
from simtiles.sheets.numbers import NONE_GIVEN
from simtiles.sheets.sheet import read_sheet, some
from simtiles.sheets.target_columns import PlayedLevels, target_columns
from simtiles.stats.targets import Target, target_of


def read_targets(
    path: Path, scenario: Scenario, say: Callable[[str], None], *, required: bool = True
) -> dict[str, list[Target]]:
    """By level. Unless they are `required`, a sheet with none for these levels gives {}."""
    notes: list[str] = []
    played = PlayedLevels(scenario)
    sheet = read_sheet(path, lambda heading: played.metric_under(heading) is not None)
    columns = target_columns(sheet, played, notes.append)
    on_columns = len(notes)
    rows = rows_of_levels(
        sheet, scenario, played.levels, [column.heading for column in columns], notes.append
    ).rows
    bots = sheet.named("bot")
    seen: set[tuple[str, str]] = set()
    targets: dict[str, list[Target]] = defaultdict(list)
    for row in rows.iter_rows(named=True):
        level, where = row["level"], sheet.at(row["line"])
        own_bot = row[bots[0].key] if bots else ""
        cells = [(column, row[column.heading.key]) for column in columns]
        cells = [(column, cell) for column, cell in cells if cell.lower() not in NONE_GIVEN]
        if not cells:
            continue
        if (level, fold_name(own_bot)) in seen:
            raise InputError(f"{where}: {level} already has a row; remove one")
        seen.add((level, fold_name(own_bot)))
        for column, cell in cells:
            bot = column.heading.bot or own_bot
            if not played.leaves_out(level, bot, column.metric):
                name, wanted = f"{bot}:{column.metric.name}", column.wanted(cell, where)
                target = target_of(name, wanted, scenario, played.levels[level], where)
                if column.heading.figure == "loss_rate":
                    target = replace(target, least=1 - target.most, most=1 - target.least)
                targets[level].append(target)
    if not targets and required:
        left_out = "".join(f" ({note})" for note in notes[on_columns:])
        raise InputError(f"{path}: it has no target for any level played; add a row{left_out}")
    if idle := [level for level in played.levels if level not in targets]:
        notes.append(f"{path} has no target for {some(idle)}.")
    for note in notes if targets else ():
        say(note)
    return {level: targets[level] for level in played.levels if level in targets}
