"""Writing a run's tables."""

from dataclasses import replace

from simtiles.core.errors import RunError
from simtiles.play.pool import Pool
from simtiles.scenario.metrics import Metric, parse_metric
from simtiles.stats.comparison import compare_variants, variant_pairs
from simtiles.stats.difficulty import difficulty_table, skill_table
from simtiles.stats.episode import episode_table
from simtiles.stats.flags import flag_levels
from simtiles.stats.summary import Summarizer
from simtiles.stats.tables import (
    BLOCK_TABLES,
    Summaries,
    block_table,
    row_table,
    summarize,
    summary_table,
)
from simtiles.store.manifest import run_digest
from simtiles.store.run import Run
from simtiles.store.tables import ALWAYS, SCHEMAS


def extra_metrics(run: Run) -> list[Metric]:
    """The expressions that this run's tables hold beside the named metrics."""
    return [parse_metric(name, run.scenario.game) for name in run.manifest["metrics"]]


def summaries_of(run: Run, pool: Pool, known: Summaries) -> Summaries:
    return summarize(run, Summarizer.of(run.scenario, extra_metrics(run)), pool, known)


def write_tables(run: Run, pool: Pool, known: Summaries) -> Summaries:
    """`known` are the summaries that are made already. Gives all."""
    scenario, summaries = run.scenario, summaries_of(run, pool, known)
    run.manifest["digests"] = [summaries[setup].digest for setup in scenario.setups]
    run.manifest["digest"] = run_digest({s.key: run.digest_of(s) for s in scenario.setups})
    run.summary = summary_table(summaries)
    run.add_table("summary", run.summary)
    for name in BLOCK_TABLES:
        if any(name in summary.blocks for summary in summaries.values()):
            run.add_table(name, block_table(name, summaries))
    if len(players := row_table("players", summaries)):
        run.add_table("players", players)
    if scenario.has_pages:
        write_levels_table(run, summaries)
    if variant_pairs(scenario):
        found = compare_variants(run, pool, extra_metrics(run), False, run.manifest["tolerance"])
        run.add_table("compare", found.table)
    if len(scenario.names("level")) > 1 and len(difficulty := difficulty_table(run)):
        run.add_table("difficulty", difficulty)
    if len(scenario.names("level")) > 1:
        episode = episode_table(scenario, summaries, run.games_of(*scenario.setups))
        if len(episode):
            run.add_table("episode", episode)
    if len(scenario.names("bot")) > 1:
        run.add_table("skill", skill_table(run, summaries, pool))
    return {
        setup: summary if summary.digest else replace(summary, digest=run.digest_of(setup))
        for setup, summary in summaries.items()
    }


def write_levels_table(run: Run, summaries: Summaries) -> None:
    run.add_table("levels", flag_levels(run, row_table("levels", summaries)))


def tables_are_intact(run: Run) -> bool:
    try:
        for name in SCHEMAS:
            if run.has(name) or name in ALWAYS:
                run.table(name)
    except RunError:
        return False
    return run.has("compare") == bool(variant_pairs(run.scenario))
