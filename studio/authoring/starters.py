"""Items that ship with Greenroom, kept as YAML: a list of items under each kind's name."""

from pathlib import Path

from django.db.models import QuerySet

from judging.yaml_text import YamlDocument
from studio.authoring.actions import set_archived
from studio.authoring.kinds import KINDS
from studio.authoring.models import Item
from studio.authoring.saving import saving

SAMPLE = "sample-"  # what the keys of the sample's items begin with
PRESELECTED_RUBRIC = "goal-reached"


def add_starters() -> None:
    add_items(Path(__file__).with_name("starters.yaml"))


def add_items(path: Path) -> None:
    """An item that is there already is brought out of the archive, but keeps its edits."""
    with saving(author=None) as saver:
        for kind, items in YamlDocument(path.read_bytes()).data.items():
            for data in items:
                if existing := saver.stored(kind, data["key"]):
                    set_archived(existing, False)
                else:
                    saver.save(KINDS[kind], data)


def own_items() -> QuerySet[Item]:
    """Those in use that did not come with the sample."""
    return Item.objects.filter(archived=False).exclude(key__startswith=SAMPLE).order_by("pk")
