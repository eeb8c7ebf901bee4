import os
from typing import cast

from channels.auth import AuthMiddlewareStack
from channels.routing import ProtocolTypeRouter, URLRouter
from django.conf import settings
from django.core.asgi import get_asgi_application
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp

from studio.relay import with_gateway

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "studio.settings")

pages = RequestBodyLimitMiddleware(cast(ASGIApp, get_asgi_application()), settings.LARGEST_REQUEST)

from studio.sockets import sockets  # noqa: E402  (it needs the models, which are loaded now)

application = with_gateway(
    ProtocolTypeRouter({"http": pages, "websocket": AuthMiddlewareStack(URLRouter(sockets))})
)
