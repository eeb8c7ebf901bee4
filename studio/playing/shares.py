"""Who gets how much, when there is not enough for all."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import TypeVar

K = TypeVar("K")


@dataclass(frozen=True, slots=True)
class OpenRun:
    pk: int
    workspace_id: int
    concurrency: int
    agent: str  # its identity; empty for a run that only judges
    stopped: bool = False

    def rivals_among(self, runs: Collection["OpenRun"]) -> list["OpenRun"]:
        """The runs that share its agent's limit, itself among them."""
        return [run for run in runs if run.agent == self.agent] if self.agent else [self]


def shared_out(total: int, wants: Mapping[K, int]) -> dict[K, int]:
    """Equally, but to none more than it wants. What does not divide goes to the earliest."""
    shares, modest_first = {}, sorted(wants, key=wants.__getitem__)
    while modest_first and wants[modest_first[0]] <= total // len(modest_first):
        key = modest_first.pop(0)
        shares[key] = wants[key]
        total -= wants[key]
    rest = [key for key in wants if key not in shares]
    for place, key in enumerate(rest):
        shares[key] = total // len(rest) + (place < total % len(rest))
    return shares


def by_workspace(total: int, wants: Mapping[OpenRun, int]) -> dict[OpenRun, int]:
    """Among workspaces first, so that starting more runs gains a workspace nothing."""
    own: dict[int, dict[OpenRun, int]] = defaultdict(dict)
    for run, want in wants.items():
        own[run.workspace_id][run] = want
    parts = shared_out(total, {workspace: sum(runs.values()) for workspace, runs in own.items()})
    return {
        run: share
        for workspace, part in parts.items()
        for run, share in shared_out(part, own[workspace]).items()
    }
