from django.apps import AppConfig


class Audit(AppConfig):
    name = "studio.audit"
    label = "history"  # which names its table and its migrations
