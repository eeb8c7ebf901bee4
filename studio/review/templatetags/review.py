from django import template

from studio.review import menu
from studio.review.filters import Filters
from studio.review.queue_page import Beside
from studio.review.watching import watchers_of
from studio.runs.models import Conversation
from studio.workspaces.access import SignedIn
from studio.workspaces.models import User

register = template.Library()
register.simple_tag(menu.inbox_count)
register.simple_tag(menu.review_count)


@register.simple_tag
def others_in(conversation: Conversation, user: User) -> list[User]:
    return watchers_of([conversation.pk], but=user)[conversation.pk]


@register.simple_tag
def queue_beside(conversation: Conversation, request: SignedIn) -> Beside | None:
    """The view of the queue that led here, or else that of the conversation's run."""
    if request.resolver_match and request.resolver_match.url_name == "review_one":
        return Beside(conversation, Filters.read(request.GET), request.user)
    if conversation.run_id:
        return Beside(conversation, Filters(run=conversation.run_id), request.user)
    return None
