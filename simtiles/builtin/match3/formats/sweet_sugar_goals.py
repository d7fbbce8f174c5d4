"""Sweet Sugar's goals: from `Targets/TargetLevelN.asset`, or in older versions from the level."""

from dataclasses import dataclass
from typing import Any

from simtiles.builtin.common.goals import LETTERS
from simtiles.core.errors import InputError
from simtiles.core.game import LevelFile
from simtiles.documents.fields import Field, inside
from simtiles.documents.unity import read_asset

FRUITS = ("fruit", "nut")
OVER_BIG = "_over_big"  # ends the name of an element that lies on a big block
_KINDS_FILE = "TargetEditorScriptable.asset"
# Each kind of target, with the `collectAction` and `setCount` that we can play it by.
_KINDS = {
    "CollectItems": (0, 0),
    "Ingredients": (1, 0),
    "SugarSquare": (0, 1),
    "JellyBlock": (2, 1),
    "SolidBlock": (0, 1),
    "Stars": (0, 0),
    "Marshmello": (3, 1),
}
_SUBJECTS = {"CollectItems": tuple(LETTERS), "Ingredients": FRUITS}  # in the kit's order

# The fields that we read, and those that do not affect play.
_KIND_FIELDS = (
    "name collectAction setCount defaultSprites",
    "localization CanSwithSublevel prefabs prefabPaths Description FailedDescription "
    "descriptionLocalizationRefrence failedLocalizationRefrence",
)
_TARGET_FIELDS = ("targetType sprites CountDrawer", "ShowTheScoreForStar")
_OLDER_TARGET_FIELDS = ("count", "preCount color targetPrefab prefabPath extraObject")


@dataclass(frozen=True)
class _KitGoal:
    kind: str
    count: int
    subject: str = ""  # a color or an ingredient


def goal_rules(file: LevelFile, level: Field, placed: set[str]) -> dict[str, Any]:
    """`placed` has the name of everything on the board."""
    over_big = sorted(name for name in placed if name.endswith(OVER_BIG))
    goals: dict[str, Any] = {"collect": {}, "clear": {}}
    targets = _targets(file, level)
    for target in targets:
        if target.kind == "Stars":
            score = level[f"star{target.count}"].amount() if target.count else 0
            goals["score"] = max(goals.get("score", 0), score)
        elif target.kind in _SUBJECTS:
            counts = goals["collect" if target.kind == "CollectItems" else "clear"]
            if target.count > counts.get(target.subject, 0):  # a piece counts toward every target
                counts[target.subject] = target.count
        elif target.kind == "JellyBlock":
            goals["paint"] = True
        else:
            base = "jelly" if target.kind == "SugarSquare" else "crate"
            names = over_big if target.kind == "Marshmello" else [base, base + OVER_BIG]
            goals["clear"] |= {name: "all" for name in names if name in placed}
    elements = {name: {"like": name.removesuffix(OVER_BIG)} for name in over_big}
    return {"goals": goals, "elements": elements}


def _targets(file: LevelFile, level: Field) -> list[_KitGoal]:
    name = f"Targets/TargetLevel{file.name.rpartition('_')[2]}.asset"
    text, own = file.read_beside(name), level.get("target")
    # `setCount` came with the files of targets, and since then the level's own target is stale.
    if text is None and own and own.get("setCount") is None:
        return _older_targets(level)
    if text is None or (kinds_text := file.read_beside(_KINDS_FILE)) is None:
        missing = name if text is None else _KINDS_FILE
        raise InputError(f"its goals need {missing}, which is not there; save it from the editor")
    with inside(_KINDS_FILE):
        kinds = read_asset(kinds_text, "targets").items()
    with inside(name):
        listed = read_asset(text, "targets")["array"].items()
        numbers = [target["targetType"]["type"].number(0, len(kinds) - 1) for target in listed]
    targets = []
    for target, number in zip(listed, numbers, strict=True):
        with inside(_KINDS_FILE):
            kind = _kind(kinds[number])
            offered = list(map(_pictures, kinds[number]["defaultSprites"]["array"].items()))
        with inside(name):
            target.allow(*_TARGET_FIELDS)
            count = target["CountDrawer"]["count"].amount(0, 3 if kind == "Stars" else 10**6)
            subject = _subject(target, kind, offered) if count and kind in _SUBJECTS else ""
            targets.append(_KitGoal(kind, count, subject))
    return targets


def _older_targets(level: Field) -> list[_KitGoal]:
    """One kind of target, with a count for each color or ingredient; and the first star."""
    kind, first_star = _kind(level["target"]), _KitGoal("Stars", 1)
    if kind not in _SUBJECTS:
        return [first_star, _KitGoal(kind, 3 if kind == "Stars" else 0)]
    parts, subjects = level["subTargetsContainers"], _SUBJECTS[kind]
    if len(parts.items()) > len(subjects):
        raise parts.error(f"we can count {len(subjects)} kinds of {kind}, and it has more")
    targets = [first_star]
    for part, subject in zip(parts.items(), subjects, strict=False):
        part.allow(*_OLDER_TARGET_FIELDS)
        targets.append(_KitGoal(kind, part["count"].amount(0, 10**6), subject))
    return targets


def _kind(kind: Field) -> str:
    name = kind["name"].choice({name: name for name in _KINDS})
    kind.allow(*_KIND_FIELDS)
    for key, usual in zip(("collectAction", "setCount"), _KINDS[name], strict=True):
        if (given := kind.get(key)) and given.number() != usual:
            raise given.error(f"we cannot count {name} in this way; set it back to {usual}")
    return name


def _pictures(holder: Field) -> set[tuple[str, str]]:
    """Pictures that are cut from one sheet share its `guid`, and differ by `fileID`."""
    icons = [sprite["icon"] for sprite in holder["sprites"]["array"].items()]
    return {
        (guid.text(), part.text() if (part := icon.get("fileID")) else "")
        for icon in icons
        if (guid := icon.get("guid"))
    }


def _subject(target: Field, kind: str, offered: list[set[tuple[str, str]]]) -> str:
    """The one with which it shares the most pictures, since owners repaint some."""
    shared = [len(each & _pictures(target)) for each in offered[: len(_SUBJECTS[kind])]]
    if not any(shared) or shared.count(max(shared)) > 1:
        raise target["sprites"].error(
            f"its pictures are not those of one of {kind}'s in {_KINDS_FILE}; pick them again"
        )
    return _SUBJECTS[kind][shared.index(max(shared))]
