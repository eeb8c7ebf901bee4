"""The real settings, pointed at services that this test run starts when it first needs them."""

import os
import secrets

from studio.hosting import services
from tests.hosting.environment import is_ours

SOCKETS = services.new_sockets_path()

for _name in list(filter(is_ours, os.environ)):
    del os.environ[_name]
os.environ.update(
    services.urls(SOCKETS),
    DJANGO_SETTINGS_MODULE=__name__,
    GREENROOM_HOME=f"{SOCKETS}-home",  # for stored files, away from the user's own
    GREENROOM_SECRET_KEY=secrets.token_urlsafe(50),
)

from studio.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]  # a real one takes 0.3 s
WHITENOISE_AUTOREFRESH = True  # or each test client would first read every static file
DATABASES["default"]["TEST"] = {"NAME": "greenroom"}  # noqa: F405  (it comes migrated)
