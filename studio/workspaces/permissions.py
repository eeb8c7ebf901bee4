"""Who may use each route. The middleware reads this table, and refuses any route not in it."""

from dataclasses import dataclass

from django.urls import ResolverMatch

from studio.workspaces.models import Member

VIEWER, REVIEWER, EDITOR, OWNER = Member.Role.values
ANYONE = "anyone"  # its view must also be marked `login_not_required`
SIGNED_IN = "signed in"  # about the person, who need be in no workspace
TOKEN = "token"  # the API, which asks for a token and not for a session

SAFE_METHODS = ("GET", "HEAD", "OPTIONS")

# A route's name, or a whole namespace: the least that it takes to read, and to send anything.
ROUTES: dict[str, tuple[str, str]] = {
    # Getting in
    "healthz": (ANYONE, ANYONE),
    "metrics": (ANYONE, ANYONE),  # it asks for a token of its own
    "set_up": (ANYONE, ANYONE),
    "join": (ANYONE, ANYONE),
    "account_login": (ANYONE, ANYONE),
    "account_logout": (ANYONE, ANYONE),
    "account_inactive": (ANYONE, ANYONE),
    "account_reset_password": (ANYONE, ANYONE),
    "account_reset_password_done": (ANYONE, ANYONE),
    "account_reset_password_from_key": (ANYONE, ANYONE),
    "mfa_authenticate": (ANYONE, ANYONE),
    "openid_connect_login": (ANYONE, ANYONE),
    "openid_connect_callback": (ANYONE, ANYONE),
    # One's own account
    "mfa_index": (SIGNED_IN, SIGNED_IN),
    "account_change_password": (SIGNED_IN, SIGNED_IN),
    "account_set_password": (SIGNED_IN, SIGNED_IN),
    "account_reauthenticate": (SIGNED_IN, SIGNED_IN),
    "mfa_reauthenticate": (SIGNED_IN, SIGNED_IN),
    "mfa_activate_totp": (SIGNED_IN, SIGNED_IN),
    "mfa_deactivate_totp": (SIGNED_IN, SIGNED_IN),
    "mfa_view_recovery_codes": (SIGNED_IN, SIGNED_IN),
    "mfa_generate_recovery_codes": (SIGNED_IN, SIGNED_IN),
    "mfa_download_recovery_codes": (SIGNED_IN, SIGNED_IN),
    "workspaces": (SIGNED_IN, SIGNED_IN),
    "switch_workspace": (SIGNED_IN, SIGNED_IN),
    # The team
    "members": (VIEWER, VIEWER),
    "leave_workspace": (VIEWER, VIEWER),
    "invite": (OWNER, OWNER),
    "revoke_invitation": (OWNER, OWNER),
    "change_role": (OWNER, OWNER),
    "remove_member": (OWNER, OWNER),
    "new_workspace": (OWNER, OWNER),
    "rename_workspace": (OWNER, OWNER),
    "audit_log": (OWNER, OWNER),
    "retention": (OWNER, OWNER),
    # The API. Only an owner holds tokens, which end with the role (studio/team/members.py).
    "tokens": (OWNER, OWNER),
    "revoke_token": (OWNER, OWNER),
    "api": (TOKEN, TOKEN),
    # Items
    "overview": (VIEWER, VIEWER),
    "list_items": (VIEWER, VIEWER),
    "edit_item": (VIEWER, EDITOR),
    "new_item": (EDITOR, EDITOR),
    "new_row": (EDITOR, EDITOR),
    "hint": (EDITOR, EDITOR),
    "duplicate_item": (EDITOR, EDITOR),
    "archive_item": (EDITOR, EDITOR),
    "restore_item": (EDITOR, EDITOR),
    "item_history": (VIEWER, VIEWER),
    "item_version": (VIEWER, VIEWER),
    "restore_version": (EDITOR, EDITOR),
    "load_sample": (EDITOR, EDITOR),
    "export_suite": (VIEWER, VIEWER),
    "import_suite": (EDITOR, EDITOR),
    "packs": (EDITOR, EDITOR),
    "upload_articles": (EDITOR, EDITOR),
    # Panels beside a form. They are sent the form, but store nothing and call nobody.
    "diagram": (VIEWER, VIEWER),
    "count_suite": (VIEWER, VIEWER),
    "tool_fields": (VIEWER, VIEWER),
    "scenario_warnings": (VIEWER, VIEWER),
    "journey_standing": (VIEWER, VIEWER),
    "choose_sandbox": (VIEWER, VIEWER),
    "firings": (VIEWER, VIEWER),
    # Connections
    "test_connection": (EDITOR, EDITOR),
    "paste_curl": (EDITOR, EDITOR),
    "deliveries": (OWNER, OWNER),
    "test_webhook": (OWNER, OWNER),
    # Sandboxes
    "list_collections": (VIEWER, VIEWER),
    "records_as_csv": (VIEWER, VIEWER),
    "records_as_json": (VIEWER, VIEWER),
    "edit_records": (VIEWER, EDITOR),
    "edit_record": (VIEWER, EDITOR),
    "new_record_field": (EDITOR, EDITOR),
    "add_collection": (EDITOR, EDITOR),
    "remove_collection": (EDITOR, EDITOR),
    "import_records": (EDITOR, EDITOR),
    "import_tools": (EDITOR, EDITOR),
    "try_tool": (EDITOR, EDITOR),
    # Runs
    "runs": (VIEWER, VIEWER),
    "run": (VIEWER, VIEWER),
    "first_failure": (VIEWER, VIEWER),
    "conversation": (VIEWER, VIEWER),
    "new_run": (EDITOR, EDITOR),
    "stop_run": (EDITOR, EDITOR),
    "rerun": (EDITOR, EDITOR),
    "play_again": (EDITOR, EDITOR),
    "try_it": (EDITOR, EDITOR),
    "run_statistics": (VIEWER, VIEWER),
    "download_run": (VIEWER, VIEWER),
    "compare_run": (VIEWER, VIEWER),
    "compare_runs": (VIEWER, VIEWER),
    "side_by_side": (VIEWER, VIEWER),
    # Voice
    "voice": (VIEWER, VIEWER),
    "recording": (VIEWER, VIEWER),
    "noise_sound": (VIEWER, VIEWER),
    "new_noise": (EDITOR, EDITOR),
    "upload_noise": (EDITOR, EDITOR),
    # Release
    "make_baseline": (EDITOR, EDITOR),
    "follow_suggestion": (EDITOR, EDITOR),
    "waive": (OWNER, OWNER),
    "end_waiver": (OWNER, OWNER),
    "publish": (EDITOR, EDITOR),
    "release_suite": (EDITOR, EDITOR),
    # The judge
    "judges": (VIEWER, VIEWER),
    "check_judge": (VIEWER, EDITOR),
    "improve": (VIEWER, EDITOR),
    "accept_proposal": (EDITOR, EDITOR),
    "judge_again": (EDITOR, EDITOR),
    # Past conversations, and spreadsheets of items
    "imports": (VIEWER, VIEWER),
    "new_import": (EDITOR, EDITOR),
    "delete_import": (EDITOR, EDITOR),
    "make_scenario": (EDITOR, EDITOR),
    "export_sheet": (VIEWER, VIEWER),
    "import_sheet": (EDITOR, EDITOR),
    # Drafts and coverage
    "generate": (VIEWER, EDITOR),
    "batch": (VIEWER, EDITOR),
    "edit_draft": (EDITOR, EDITOR),
    "coverage": (VIEWER, EDITOR),
    "coverage_of": (VIEWER, VIEWER),
    "scenario_covers": (VIEWER, EDITOR),
    # The playground
    "playground": (EDITOR, EDITOR),
    "chat": (EDITOR, EDITOR),
    "say": (EDITOR, EDITOR),
    "end_chat": (EDITOR, EDITOR),
    # Review
    "override": (REVIEWER, REVIEWER),
    "undo_override": (REVIEWER, REVIEWER),
    "agree": (REVIEWER, REVIEWER),
    "settle": (REVIEWER, REVIEWER),
    "comment": (REVIEWER, REVIEWER),
    "delete_comment": (REVIEWER, REVIEWER),
    "assign": (REVIEWER, REVIEWER),
    "finish_review": (REVIEWER, REVIEWER),
    "review_many": (REVIEWER, REVIEWER),
    "review": (VIEWER, VIEWER),
    "afterwards": (VIEWER, VIEWER),
    "review_one": (VIEWER, VIEWER),
    "inbox": (VIEWER, VIEWER),
    "replay": (EDITOR, EDITOR),
}

# On any route that names one of these kinds of item, this takes the place of the table's role.
ITEM_KINDS = {"webhook": OWNER}


def least_for(route: ResolverMatch, method: str | None) -> str | None:
    """None for a route that is not listed."""
    if (listed := ROUTES.get(route.namespace or route.view_name)) is None:
        return None
    return ITEM_KINDS.get(route.kwargs.get("kind", ""), listed[method not in SAFE_METHODS])


def how_to_list(name: str) -> str:
    return (
        f"The route {name} is refused until it has a line in ROUTES, in "
        f'studio/workspaces/permissions.py, such as: "{name}": (VIEWER, EDITOR),'
    )


@dataclass(frozen=True)
class Can:
    """For templates, which leave out what the reader's role would be refused."""

    review: bool = False
    edit: bool = False
    manage: bool = False

    @classmethod
    def of(cls, member: Member | None) -> "Can":
        return cls(*map(member.is_at_least, (REVIEWER, EDITOR, OWNER))) if member else cls()
