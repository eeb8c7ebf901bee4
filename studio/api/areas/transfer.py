from dataclasses import dataclass

from django.http import HttpResponse

from judging.suite_file import parse_suite
from simulations.spec import Name, Spec
from studio.api.access import ApiRequest, link
from studio.api.bodies import LARGE
from studio.api.finding import item_called
from studio.api.models import Scope
from studio.api.operations import Area
from studio.transfer import exporting, importing

area = Area("Suite files")


class ImportRequest(Spec):
    file: str
    overwrite: bool = False


@dataclass(frozen=True)
class Imported:
    key: str
    summary: str
    url: str


@area.operation(
    "GET /suites/{path:key}/file", Scope.READ, gives=dict, media_type="application/yaml"
)
def export_suite(request: ApiRequest, key: Name) -> HttpResponse:
    """Its name will do for `key`. Each secret is replaced by the name of a variable."""
    text = exporting.export_suite(item_called("suite", key, missing=404))
    return HttpResponse(text, "application/yaml; charset=utf-8")


@area.operation(
    "POST /suite-files", Scope.AUTHOR, takes=ImportRequest, gives=Imported, largest=LARGE
)
def import_suite(request: ApiRequest, body: ImportRequest) -> Imported:
    """409 where it would replace what was edited in the studio, unless `overwrite` is set."""
    suite = parse_suite("file", body.file.encode())
    done = importing.import_suite(suite, request.auth.user, body.overwrite)
    return Imported(done.suite.key, done.summary, link(request, done.suite.get_absolute_url()))
