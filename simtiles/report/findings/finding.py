"""A finding, and which kinds are warnings."""

from dataclasses import dataclass

MOST_OF_A_KIND = 5


@dataclass(frozen=True)
class Finding:
    kind: str
    text: str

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
        )
