from functools import cache

from django.conf import settings
from django.http import HttpRequest
from django.urls import Resolver404, resolve

from studio.review.menu import with_counts
from studio.workspaces.models import Member
from studio.workspaces.permissions import Can, least_for

# The day's work has no heading, and is always shown. Each other group is folded until it is used.
MENU = {
    "": {
        "Overview": "/",
        "Journeys": "/journeys/",
        "Scenarios": "/scenarios/",
        "Suites": "/suites/",
        "Runs": "/runs/",
        "Review": "/review/",
        "Inbox": "/inbox/",
    },
    "Author": {
        "Generate": "/generate/",
        "Personas": "/personas/",
        "Rubrics": "/rubrics/",
        "Knowledge": "/articles/",
        "Playground": "/playground/",
    },
    "Assess": {"Judges": "/judges/", "Coverage": "/coverage/", "Past conversations": "/imports/"},
    "Connect": {
        "Agents": "/agents/",
        "Models": "/models/",
        "Sandboxes": "/sandboxes/",
        "Voice": "/voice/",
    },
    "Automate": {"Schedules": "/schedules/", "Webhooks": "/webhooks/", "API tokens": "/tokens/"},
    "Team": {"Members": "/members/", "Audit log": "/audit/", "Retention": "/retention/"},
}


def navigation(request: HttpRequest) -> dict[str, object]:
    area = request.path.split("/")[1].replace("conversations", "runs")
    area = "voice" if area in ("synthesisers", "transcribers", "noises") else area
    area = "review" if request.path.endswith("/review/") else area
    member = getattr(request, "member", None)
    return {
        "menu": (lambda: with_counts(_menu_for(member.role), member.user)) if member else {},
        "menu_place": f"/{area}/" if area else "/",
        "can": Can.of(member),
        "largest_request": settings.LARGEST_REQUEST,
        "sends_email": settings.SENDS_EMAIL,
    }


@cache
def _menu_for(role: str) -> dict[str, dict[str, str]]:
    return {
        heading: {label: path for label, path in links.items() if _may_open(role, path)}
        for heading, links in MENU.items()
    }


def _may_open(role: str, path: str) -> bool:
    try:
        least = least_for(resolve(path), "GET")
    except Resolver404:
        return False
    return least not in Member.Role.values or Member(role=role).is_at_least(least)
