"""What stands when a conversation is being judged again, and its run is stopped."""

from dataclasses import replace

from judging.verdicts import Judging, Result
from studio.runs.models import Conversation
from studio.runs.stored import latest_judging
from studio.workspaces.scope import inside


def or_as_before(conversation: Conversation, cut_off: Judging) -> Judging:
    """Where a stop came before the judge's answer, its last one stands for unchanged criteria."""
    if cut_off.judge:
        return cut_off
    with inside(conversation.workspace_id):
        earlier = latest_judging(conversation)
    if earlier is None or not earlier.judge:
        return cut_off
    before = {verdict.criterion: verdict for verdict in earlier.verdicts}
    verdicts = (
        before.get(new.criterion, new) if new.result == Result.UNJUDGED else new
        for new in cut_off.verdicts
    )
    return replace(earlier, verdicts=tuple(verdicts))
