"""Which simtiles this is."""

import hashlib
from functools import cache
from pathlib import Path

__version__ = "0.2.0"


@cache
def build_name() -> str:
    """The version and a hash of the source, since two checkouts can share a version."""
    digest, package = hashlib.sha256(), Path(__file__).parents[1]
    sources = (path for kind in ("py", "toml", "json") for path in package.rglob(f"*.{kind}"))
    for source in sorted(sources, key=Path.as_posix):
        digest.update(source.read_text(encoding="utf-8").encode())
    return f"{__version__}+{digest.hexdigest()[:12]}"
