"""A finding, and which kinds are warnings."""

import re
from dataclasses import dataclass

MOST_OF_A_KIND = 5


@dataclass(frozen=True)
class Finding:
    kind: str
    marked: str  # the text, with levels' names as `linked` gives them

    @property
    def text(self) -> str:
        return "".join(self.parts)

    @property
    def parts(self) -> list[str]:
        """Plain text and a level's name, by turns."""
        return re.split("[\x02\x03]", self.marked)

    @property
    def warns(self) -> bool:
        return self.kind not in (
            "overview",
            "change",
            "no_change",
            "sweep",
            "tip",
            "tuned",
            "passed",
            "answered",
            "players",
            "trained",
            "answer",
        )
