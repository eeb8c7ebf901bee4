from django.urls import include, path

from studio.afterwards import afterwards
from studio.hosting.health import healthz
from studio.overview import overview
from studio.sample.views import load_sample

urlpatterns = [
    path("", overview, name="overview"),
    path("review/afterwards/", afterwards, name="afterwards"),
    path("healthz", healthz, name="healthz"),
    path("sample/", load_sample, name="load_sample"),
    path("", include("studio.accounts.urls")),
    path("", include("studio.team.urls")),
    path("", include("studio.audit.urls")),
    path("", include("studio.connecting.urls")),
    path("", include("studio.voice.urls")),
    path("", include("studio.item_pages.urls")),
    path("", include("studio.sandboxes.urls")),
    path("", include("studio.journeys.urls")),
    path("", include("studio.playground.urls")),
    path("", include("studio.transfer.urls")),
    path("", include("studio.automation.urls")),
    path("", include("studio.judges.urls")),
    path("", include("studio.drafting.urls")),
    path("", include("studio.packs.urls")),
    path("", include("studio.imports.urls")),
    path("", include("studio.spreadsheets.urls")),
    path("", include("studio.run_pages.urls")),
    path("", include("studio.review.urls")),
    path("", include("studio.upkeep.urls")),
    path("", include("studio.api.urls")),
]
