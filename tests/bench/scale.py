"""Wall time and memory of whole commands: `python -m tests.bench.scale`. Exits 1 on a miss."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SCENARIOS = Path(__file__).parents[2] / "scenarios"


def launch(folder, *arguments, **options):
    return subprocess.Popen(
        [sys.executable, "-m", "simtiles", *map(str, arguments)],
        cwd=folder,
        stdout=subprocess.DEVNULL,
        env=os.environ | {"SIMTILES_CACHE": f"{folder}/cache"},
        **options,
    )


def measure(folder, *arguments):
    """Seconds, and the peak megabytes of the largest process (as Linux counts them)."""
    start = time.monotonic()
    _, status, usage = os.wait4(launch(folder, *arguments).pid, 0)
    assert status == 0, arguments
    return time.monotonic() - start, usage.ru_maxrss / 1024


def interrupt(folder, after, *arguments):
    """Seconds from Ctrl-C until the command and all its workers have let go of stderr."""
    process = launch(folder, *arguments, stderr=subprocess.PIPE, start_new_session=True)
    time.sleep(after)
    start = time.monotonic()
    os.killpg(process.pid, signal.SIGINT)
    process.communicate()
    assert process.returncode == 130, arguments
    return time.monotonic() - start


def main():
    missed = False

    def show(name, value, unit, most=None):
        nonlocal missed
        short = most is not None and value > most
        missed |= short
        target = f"at most {most}" if most else ""
        print(f"{name:<44}{value:>8.2f} {unit:<3} {target}{' MISSED' * short}", flush=True)

    with tempfile.TemporaryDirectory() as folder:
        run = ("run", SCENARIOS / "match3.toml", "--fresh")
        small = (*run, "--games", 250, "--no-report")
        show("--help", min(measure(folder, "--help")[0] for _ in range(3)), "s", 0.5)
        show("1,000 games, first compilation included", measure(folder, *small)[0], "s", 30)
        show("1,000 games, warm", measure(folder, *small)[0], "s", 4)
        million = measure(folder, *run, "--workers", 2)[0]
        show("1 million games and report", million, "s")
        show("its report alone", measure(folder, "report", "reports/match3")[0], "s", 10)
        show(
            "report.html", Path(folder, "reports/match3/report.html").stat().st_size / 1e6, "MB", 3
        )
        large = (*run, "--games", 2_500_000, "--workers")
        seconds, memory = measure(folder, *large, 2)
        show("10 million games and report", seconds, "s")
        show("  against 1 million", seconds / million, "x", 11)
        show("  largest process", memory, "MB", 1000)
        bubble = ("run", SCENARIOS / "bubble.toml")  # not compiled yet
        moments = [(3, *bubble), (2, *large, 2), (5, *large, 2), (5, *large, 1)]
        show("Ctrl-C, the slowest of four", max(interrupt(folder, *m) for m in moments), "s", 2)
        tune = (
            "tune",
            SCENARIOS / "tapmerge.toml",
            "--vary",
            "energy=3..20",
            "--target",
            "random:moves=14",
            "--fresh",
        )
        measure(folder, *tune)
        show("tuning tap-merge's energy, warm", measure(folder, *tune)[0], "s", 20)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
