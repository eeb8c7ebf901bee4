from django.db import models

from studio.workspaces.models import User, WorkspaceRow


class AuditEntry(WorkspaceRow):
    """Only ever added. It reads as a sentence: the actor, the action, and what it was done to."""

    actor = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    action = models.CharField(max_length=60)
    what = models.TextField()
    link = models.TextField(default="")
    details = models.JSONField(default=dict)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = [models.Index(fields=["workspace", "-id"], name="latest_audit_entries")]

    @property
    def details_in_words(self) -> str:
        named = ((name.replace("_", " "), value) for name, value in self.details.items())
        return " · ".join(f"{name}: {value}" for name, value in named)
