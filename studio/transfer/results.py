"""What comes of importing a suite file."""

from dataclasses import dataclass, field

from judging.problems import Problem, Unfit
from studio.authoring.models import Item


class WouldReplace(Unfit):
    def __init__(self, items: list[Item]) -> None:
        names = ", ".join(f"the {item.kind} “{item.name}”" for item in items)
        message = (
            "Nothing was imported. It would replace what was edited in the studio, or came with "
            f"another suite's file: {names}."
        )
        super().__init__([Problem((), message)])


@dataclass
class Imported:
    suite: Item
    added: list[Item] = field(default_factory=list)
    changed: list[Item] = field(default_factory=list)
    lacking_secrets: list[Item] = field(default_factory=list)
    beyond: list[str] = field(default_factory=list)  # scenarios that it plays and the file lacks

    @property
    def summary(self) -> str:
        text = (
            f"Imported “{self.suite.name}”: {len(self.added)} added, {len(self.changed)} changed."
        )
        if names := ", ".join(f"the {item.kind} “{item.name}”" for item in self.lacking_secrets):
            text += f" The file holds no secrets, so enter those of {names}."
        if names := ", ".join(f"“{name}”" for name in self.beyond):
            text += f" Not in the file, but still in the suite until you archive them: {names}."
        return text
