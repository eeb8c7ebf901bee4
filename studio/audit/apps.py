from django.apps import AppConfig


class AuditLog(AppConfig):
    name = "studio.audit"
    label = "history"  # which names its table and its migrations
