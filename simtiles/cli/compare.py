import re
from typing import TYPE_CHECKING, Annotated

from simtiles.cli.flags import AsJson, argument, option, plays
from simtiles.core.errors import InputError

if TYPE_CHECKING:
    from simtiles.api.options import Options

_ROWS = 20


@plays
def compare(
    options: "Options",
    a: Annotated[str, argument("A", "A scenario or a run folder.")],
    b: Annotated[str | None, argument("[B]", "Another, to compare with A.")] = None,
    tolerance: Annotated[str, option("--tolerance", "1%", "What still counts as the same.")] = "1%",
    show_all: Annotated[bool, option("--all", None, "Prints every row.")] = False,
    as_json: AsJson = False,
) -> None:
    """Compare variants with base, or B with A."""
    from simtiles.api import compare as api
    from simtiles.cli.progress import watched
    from simtiles.report.terminal import show_comparison
    from simtiles.store.files import to_json

    if not (found := re.fullmatch(r"\s*([0-9]*\.?[0-9]+)\s*(%?)\s*", tolerance)):
        raise InputError(f"--tolerance {tolerance}: give a share, like 0.01 or 1%")
    share = float(found[1]) / (100 if found[2] else 1)
    with watched(options) as options:
        comparison = api.compare(a, b, tolerance=share, **options)
    if as_json:
        about = {"paired": comparison.paired, "tolerance": share, "notes": comparison.notes}
        print(to_json(about | {"compare": comparison.table.to_dicts()}))
    else:
        show_comparison(comparison, None if show_all else _ROWS)
