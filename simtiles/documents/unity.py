"""Unity's assets: YAML, with a tag above each object."""

import re

from simtiles.core.errors import InputError
from simtiles.documents.fields import Field, read_fields

# What Unity itself writes at the top of every asset.
UNITY_FIELDS = (
    "m_ObjectHideFlags m_CorrespondingSourceObject m_PrefabInstance m_PrefabAsset m_GameObject "
    "m_PrefabParentObject m_PrefabInternal m_Enabled m_EditorHideFlags m_Script m_Name "
    "m_EditorClassIdentifier serializedVersion"
)
LINE_START = r"(?<![^\r\n])"
OBJECT = "MonoBehaviour"
NO_ASSET = "line 1: this is no Unity asset; have Unity serialize assets as text"
_MAIN_OBJECT = "11400000"


def without_tags(text: str) -> str:
    """They say nothing that a level needs. All else stays where it is."""
    return re.sub(rf"{LINE_START}(%|--- !u!)[^\r\n]*", lambda found: " " * len(found[0]), text)


def read_asset(text: str, key: str, remedy: str = "save it again from the editor") -> Field:
    """The one field of a ScriptableObject that holds its data."""
    asset = read_fields(without_tags(text))
    if not isinstance(asset.value, dict) or asset.get(OBJECT) is None:
        raise InputError(NO_ASSET)
    if (data := asset[OBJECT].get(key)) is None:
        raise InputError(f"line 1: it has no {key}; {remedy}")
    asset[OBJECT].allow(key, UNITY_FIELDS)
    return data


class AssetObjects:
    """An asset of many objects, which link to one another. Only those asked for are read."""

    def __init__(self, text: str) -> None:
        self._objects: dict[str, tuple[str, int, int]] = {}  # each one's text, line and offset
        head, *parts = re.split(r"(?m)^(--- !u![0-9]+ &(-?[0-9]+).*)$", text)
        line, offset = 1 + head.count("\n"), len(head)
        for tag, number, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            self._objects[number] = body, line, offset + len(tag)
            line, offset = line + body.count("\n"), offset + len(tag) + len(body)

    def main(self, read: str = "", idle: str = "") -> Field:
        """Given the fields that are `read`, it notes any others, as `allow` does."""
        if _MAIN_OBJECT not in self._objects:
            raise InputError(NO_ASSET)
        return self._read(_MAIN_OBJECT, read, idle)

    def text_of(self, link: Field) -> str:
        if (number := link["fileID"].text()) not in self._objects:
            raise link.error(f"the file has no object {number[:20]}; save it again from the editor")
        return self._objects[number][0]

    def linked(self, link: Field, read: str, idle: str = "") -> Field:
        self.text_of(link)  # to check it
        return self._read(link["fileID"].text(), read, idle)

    def _read(self, number: str, read: str, idle: str) -> Field:
        found = read_fields(*self._objects[number])[OBJECT]
        if read:
            found.allow(read, f"{idle} {UNITY_FIELDS}")
        return found
