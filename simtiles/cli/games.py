import re
import sys
from typing import Annotated

from simtiles.cli.flags import AsJson, PluginFiles, Workers, argument, option


def games(
    run: Annotated[str, argument("RUN", "A run folder.")],
    where: Annotated[
        list[str] | None,
        option("--where", "CONDITION", '"max_combo >= 10", "end = won"; repeatable.'),
    ] = None,
    sort: Annotated[str | None, option("--sort", "COLUMN", "Lowest first.")] = None,
    descending: Annotated[bool, option("--descending", None, "Sorts highest first.")] = False,
    limit: Annotated[int, option("--limit", "N", "Default: 20.")] = 20,
    export: Annotated[str | None, option("--export", "FILE.jsonl", "Writes their logs.")] = None,
    plugin: PluginFiles = None,
    workers: Workers = None,
    as_json: AsJson = False,
) -> None:
    """Find a run's games by their columns, each with its replay command."""
    from simtiles.api import games as api
    from simtiles.report import terminal
    from simtiles.report.view import Table
    from simtiles.store.files import to_json

    found = api.games(
        run,
        where or (),
        sort=sort,
        descending=descending,
        limit=limit,
        export=export,
        plugins=plugin or (),
        workers=workers,
    )
    if as_json:
        print(to_json(found.to_dicts()))
    elif found.is_empty():
        print("No game matches.")
    else:
        named = [re.findall(r"\w+", text.lower())[0] for text in (*(where or ()), sort or "game")]
        columns = dict.fromkeys(("game", "end", "moves", "score", *named, "replay"))
        shown = found.select(name for name in columns if name in found and found[name].count())
        rows = [list(map(str, row)) for row in shown.iter_rows()]
        terminal.show(Table(shown.columns, rows, len(shown.columns)))
        if len(found) == limit:
            print(f"These are the first {limit:,}; --limit lists more.")
    if export:
        print(f"Wrote {len(found):,} games to {export}", file=sys.stderr)
