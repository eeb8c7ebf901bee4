"""The routes of the live pages."""

from typing import Any

from django.urls import path

from studio.imports.consumers import ImportConsumer
from studio.run_pages.consumers import ConversationConsumer, RunConsumer

_run: Any = RunConsumer.as_asgi()
_conversation: Any = ConversationConsumer.as_asgi()
_import: Any = ImportConsumer.as_asgi()
sockets = [
    path("live/runs/<int:pk>/imported/", _import),
    path("live/runs/<int:pk>/", _run),
    path("live/conversations/<uuid:pk>/", _conversation),
]
