from typing import Annotated

from simtiles.cli.flags import Targets, argument, option


def report(
    run: Annotated[str, argument("RUN", "A run folder.")],
    level: Annotated[str | None, option("--level", "NAME", "The level charted in detail.")] = None,
    variant: Annotated[
        str | None, option("--variant", "NAME", "The variant that levels' pages show.")
    ] = None,
    bot: Annotated[str | None, option("--bot", "NAME", "The bot that levels' pages show.")] = None,
    targets: Targets = None,
) -> None:
    """Rebuild charts and reports from stored results."""
    from simtiles.api.report import rebuild_report
    from simtiles.cli.progress import watched

    with watched({}) as options:
        watcher = options["watcher"]
        found = rebuild_report(
            run, level, variant=variant, bot=bot, targets=targets, watcher=watcher
        )
    print(f"Report: {found.path / 'report.html'}")
