from typing import Annotated

from simtiles.cli.flags import argument, option


def report(
    run: Annotated[str, argument("RUN", "A run folder.")],
    level: Annotated[str | None, option("--level", "NAME", "The level charted in detail.")] = None,
) -> None:
    """Rebuild charts and reports from stored results."""
    from simtiles.api.running import rebuild_report

    print(f"Report: {rebuild_report(run, level).path / 'report.html'}")
