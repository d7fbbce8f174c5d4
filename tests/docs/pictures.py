"""The pictures of docs/elements.md: `python -m tests.docs.pictures` draws them again."""

import re
import tomllib
from pathlib import Path

import simtiles

DOCS = Path(__file__).parents[2] / "docs"


def examples():
    """Each example level as a scenario, by the path of its picture."""
    found = re.findall(
        r"```toml\n([^`]*)```\n\n!\[.*\]\((.*)\)", (DOCS / "elements.md").read_text()
    )
    return {DOCS / path: {"game": "match3", "rules": tomllib.loads(text)} for text, path in found}


if __name__ == "__main__":
    for path, scenario in examples().items():
        simtiles.show(scenario, png=path)
