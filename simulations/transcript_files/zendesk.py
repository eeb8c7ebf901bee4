"""Zendesk's JSON export, and its API's lists of tickets and of comments."""

from simulations.transcript_files.base import (
    JsonFormat,
    Log,
    LogLine,
    Part,
    Record,
    Surroundings,
    record_at,
    records_at,
    text_at,
)
from simulations.transcript_files.html_text import said_in

_PARTS: dict[str, Part] = {"end-user": "customer", "agent": "agent", "admin": "agent"}


def _fits(record: Record) -> bool:
    return "comments" in record or "requester_id" in record or "requester" in record


def _read(ticket: Record, around: Surroundings) -> Log:
    for name in ("requester", "submitter", "assignee"):
        if person := record_at(ticket, name):
            around.people[text_at(person, "id")] = person
    comments = records_at(ticket, "comments")
    more = ticket.get("next_page") or record_at(ticket, "meta").get("has_more")
    whole = bool(comments) and not more
    if all(text_at(comment, "created_at") for comment in comments):
        comments = sorted(comments, key=lambda comment: text_at(comment, "created_at"))
    lines = [_line(comment, ticket, around) for comment in comments or [_description(ticket)]]
    number = text_at(ticket, "id")
    title = ": ".join(filter(None, [number and f"Ticket {number}", text_at(ticket, "subject")]))
    return Log(around.place, lines, title, whole)


def _description(ticket: Record) -> Record:
    """A list of tickets has only each one's first comment."""
    author = _id_of(ticket, "submitter") or _id_of(ticket, "requester")
    public = ticket.get("is_public")
    return {"body": ticket.get("description"), "author_id": author, "public": public}


def _id_of(record: Record, who: str) -> str:
    return text_at(record, f"{who}_id") or text_at(record_at(record, who), "id")


def _line(comment: Record, ticket: Record, around: Surroundings) -> LogLine:
    author = _id_of(comment, "author")
    person = around.people.get(author) or record_at(comment, "author")
    part = _PARTS.get(text_at(person, "role"))
    if text_at(comment, "public").lower() == "false":
        part = "note"
    elif author and author == _id_of(ticket, "requester"):  # staff may be customers too
        part = "customer"
    elif author and author == _id_of(ticket, "assignee"):
        part = "agent"
    text = text_at(comment, "body", "plain_body") or said_in(text_at(comment, "html_body"))
    files = "[attachment]" if comment.get("attachments") else ""
    return LogLine(text_at(person, "name") or author or "No author", text or files, part)


FORMAT = JsonFormat("Zendesk", _fits, _read)
