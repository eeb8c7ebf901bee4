from studio.audit.models import AuditEntry
from studio.workspaces.models import User
from studio.workspaces.scope import current_workspace_id


def record(actor: User | None, action: str, what: str, link: str = "", **details: object) -> None:
    """Adds to the current workspace's audit log. Call it in the transaction that makes the change.

    `action` is a verb in the past tense, such as "archived", and the log is filtered by it.
    `details` are shown as text, so never pass a secret.
    """
    entry_for(actor, action, what, link, **details).save()


def entry_for(
    actor: User | None, action: str, what: str, link: str = "", **details: object
) -> AuditEntry:
    """Not yet saved, for a caller that writes many."""
    return AuditEntry(
        workspace_id=current_workspace_id(),
        actor=actor,
        action=action,
        what=what,
        link=link,
        details={name: str(value) for name, value in details.items() if value not in (None, "")},
    )
