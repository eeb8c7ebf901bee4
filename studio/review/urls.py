from django.urls import path

from studio.review.views import conversation, inbox, queue

_ONE = "conversations/<uuid:pk>"

urlpatterns = [
    path("review/", queue.show_queue, name="review"),
    path("review/many/", queue.act_on_many, name="review_many"),
    path("inbox/", inbox.inbox, name="inbox"),
    path(f"{_ONE}/done/", conversation.finish, name="finish_review"),
    path(f"{_ONE}/assign/", conversation.assign, name="assign"),
    path(f"{_ONE}/comment/", conversation.comment, name="comment"),
    path(f"{_ONE}/uncomment/", conversation.delete_comment, name="delete_comment"),
    path(f"{_ONE}/replay/", conversation.replay, name="replay"),
    path(f"{_ONE}/<slug:criterion>/agree/", conversation.agree, name="agree"),
    path(f"{_ONE}/<slug:criterion>/override/", conversation.override, name="override"),
    path(f"{_ONE}/<slug:criterion>/settle/", conversation.settle, name="settle"),
    path(f"{_ONE}/<slug:criterion>/undo/", conversation.undo, name="undo_override"),
]
