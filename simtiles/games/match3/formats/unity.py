"""What the kits' readers share: Unity's YAML, and grids as our text."""

import re
from typing import Any

from simtiles.core.errors import InputError
from simtiles.core.text import Grid


def read_asset(text: str) -> dict[str, Any]:
    """The fields of a ScriptableObject, with every value as text."""
    import yaml

    # Unity's own tags say nothing that a level needs. Lines keep their numbers.
    plain = re.sub(r"(?m)^(%|---).*$", "", text)
    try:
        asset = yaml.load(plain, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f"line {mark.line + 1}: " if mark else ""
        raise InputError(f"{where}this is not valid YAML; save it again from Unity") from None
    if not isinstance(asset, dict) or not isinstance(asset.get("MonoBehaviour"), dict):
        raise InputError("line 1: this is no Unity asset; have Unity serialize assets as text")
    return dict(asset["MonoBehaviour"])


def grid_rules(**grids: Grid) -> dict[str, str]:
    """The grids as rules, without those that hold nothing but the default."""
    return {
        key: "\n".join(map(" ".join, grid))
        for key, grid in grids.items()
        if key == "board" or any(text != "." for row in grid for text in row)
    }
