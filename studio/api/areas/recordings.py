"""The audio of calls."""

from uuid import UUID

from django.http import HttpResponse
from ninja.errors import HttpError

from studio.api.access import ApiRequest
from studio.api.finding import conversation_at
from studio.api.models import Scope
from studio.api.operations import Area
from studio.recordings import read_recording

area = Area("Recordings")
WAV = "audio/wav"


@area.operation("GET /conversations/{id}/recording", Scope.READ, gives=bytes, media_type=WAV)
def get_recording(request: ApiRequest, id: UUID) -> HttpResponse:
    """A stereo WAV file, with the caller on the left and the agent on the right."""
    if (wav := read_recording(conversation_at(id).pk)) is None:
        raise HttpError(404, "This conversation has no recording.")
    return HttpResponse(wav, WAV)
