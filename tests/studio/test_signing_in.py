import base64
import re
import socket
import time
from datetime import datetime, timedelta
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from allauth.account.forms import default_token_generator
from allauth.mfa.models import Authenticator
from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP
from django.test import Client

from studio.accounts.adapters import reset_by_operator
from studio.audit.models import AuditEntry
from studio.hosting.errors import StartError
from studio.hosting.sign_in import mail_server, providers
from studio.workspaces.models import Member, User
from tests.provider import CLIENT_ID, CLIENT_SECRET, Provider
from tests.studio.people import invite, is_in, sign_in, teammate
from tests.studio.team import PASSWORD

NEW = "quite another password"


def choose_password(link):
    client = Client()
    page = client.get(urlsplit(link).path, follow=True)
    client.post(page.request["PATH_INFO"], {"password1": NEW, "password2": NEW})
    return client, page.text


def test_an_emailed_link_changes_the_password_once_and_ends_sessions(team, settings, mailoutbox):
    settings.SENDS_EMAIL = True
    Client().post("/password/reset/", {"email": "Owner@example.com"})
    link = re.search(f"{settings.SITE_URL}\\S+", mailoutbox[0].body)[0]
    choose_password(link)
    assert "no longer works" in choose_password(link)[1]
    assert not is_in(team.client)
    assert is_in(sign_in(password=NEW))


def test_a_reset_link_expires(team, monkeypatch):
    link = reset_by_operator(team.user, clear_two_factor=False)
    later = datetime.now() + timedelta(hours=2, minutes=1)
    monkeypatch.setattr(type(default_token_generator), "_now", lambda self: later)
    assert "no longer works" in choose_password(link)[1]


def test_a_reset_does_not_tell_who_has_an_account(team, settings, mailoutbox):
    settings.SENDS_EMAIL = True
    emails = ("owner@example.com", "nobody@example.com")
    assert len({Client().post("/password/reset/", {"email": e}).url for e in emails}) == 1
    assert len(mailoutbox) == 1


def test_without_email_the_reset_page_names_the_command(team):
    assert "greenroom reset-password" in Client().get("/password/reset/").text


def test_with_the_mail_server_down_an_invitation_still_gives_its_link(team, settings):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        settings.EMAIL_HOST, settings.EMAIL_PORT = deaf.getsockname()
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.SENDS_EMAIL, settings.DEFAULT_FROM_EMAIL = True, "greenroom@example.com"
        asked = {"email": "new@example.com", "role": "viewer"}
        page = team.client.post("/members/invite/", asked, follow=True).text
    assert "could not be sent" in page
    assert "/join/" in page


def code_for(key, periods_on=0):
    generator = TOTP(base64.b32decode(key), 6, SHA1(), 30)
    return generator.generate(time.time() + 30 * periods_on).decode()


@pytest.fixture
def key(team):
    """The owner has turned on two-factor sign-in, with this key."""
    team.client.post("/account/confirm/", {"password": PASSWORD})
    page = team.client.get("/account/two-factor/activate/").text
    key = re.search(r'readonly value="(\w+)"', page)[1]
    team.client.post("/account/two-factor/activate/", {"code": code_for(key)})
    return key


def with_code(code):
    client = sign_in()
    client.answer = client.post("/sign-in/code/", {"code": code})
    return client


def test_with_two_factor_a_password_is_not_enough_and_a_code_works_once(key):
    code = code_for(key, periods_on=1)
    assert not is_in(sign_in())
    assert not is_in(with_code("wrong"))
    assert [is_in(with_code(code)) for _ in range(2)] == [True, False]


def test_sign_ins_and_refused_ones_are_in_the_audit_log_of_ones_own_workspaces(key, outsider):
    earlier = AuditEntry.everywhere.latest("pk").pk
    sign_in(password="not the password"), sign_in("nobody@example.com"), sign_in("a\0@example.com")
    with_code("000000x"), with_code(code_for(key, 1))
    entries = AuditEntry.everywhere.filter(pk__gt=earlier).order_by("pk")
    assert [f"{entry.action} {entry.what}" for entry in entries] == [
        "refused a password for owner@example.com",
        "refused a two-factor code for owner@example.com",
        "signed in to Greenroom",
    ]
    assert {entry.details_in_words for entry in entries} == {"address: 127.0.0.1"}


def test_a_recovery_code_works_once(team, key):
    code = team.client.get("/account/recovery-codes/download/").text.split()[0]
    assert [is_in(with_code(code)) for _ in range(2)] == [True, False]


def test_two_factor_secrets_are_encrypted(team, key):
    stored = {k: v for row in Authenticator.objects.all() for k, v in row.data.items()}
    assert key not in str(stored)
    assert stored["secret"][:5] == stored["seed"][:5] == "gAAAA"  # as every Fernet token begins


def test_after_a_change_of_secret_key_codes_are_refused_with_the_cause(key, settings):
    settings.SECRET_KEY = "another"
    assert "secret key has changed" in with_code(code_for(key, 1)).answer.text


@pytest.mark.parametrize("cleared", [False, True])
def test_a_reset_leaves_two_factor_on_unless_the_operator_clears_it(team, key, cleared):
    assert not is_in(choose_password(reset_by_operator(team.user, cleared))[0])
    assert is_in(sign_in(password=NEW)) == cleared


def test_guessing_a_password_is_stopped_from_any_address_until_time_passes(team, monkeypatch):
    for number in range(5):
        sign_in(password="a guess", REMOTE_ADDR=f"192.0.2.{number}")
    assert "Too many failed" in sign_in().answer.text
    assert is_in(sign_in(teammate("viewer").member.user.email))
    later = time.time() + 301
    monkeypatch.setattr(time, "time", lambda: later)
    assert is_in(sign_in())


def test_guessing_a_code_is_stopped(key):
    client = sign_in()
    for _ in range(5):
        client.post("/sign-in/code/", {"code": "wrong"})
    assert "Too many failed" in client.post("/sign-in/code/", {"code": code_for(key, 1)}).text


@pytest.mark.parametrize(
    ("address", "most"),
    [
        ("/password/reset/", 3),
        ("/password/reset/1-a/", 20),
        ("/members/invite/", 50),
        ("/join/a/", 20),
    ],
)
def test_resets_and_invitations_are_limited(team, address, most):
    asked = {"email": "new@example.com", "role": "viewer"}
    statuses = [team.client.post(address, asked).status_code for _ in range(most + 1)]
    assert statuses.index(429) == most


def test_a_forwarded_address_counts_only_from_a_trusted_proxy(launch):
    studio = urlsplit(launch(GREENROOM_TRUSTED_PROXIES="127.0.0.2").url)
    token = "a" * 32

    def status(source, number):
        headers = {"Cookie": f"csrftoken={token}", "X-CSRFToken": token}
        connection = HTTPConnection(studio.netloc, source_address=(source, 0))
        connection.request(
            "POST", "/join/a/", "", headers | {"X-Forwarded-For": f"192.0.2.{number}"}
        )
        with connection.getresponse() as response:
            connection.close()
            return response.status

    assert {status("127.0.0.2", number) for number in range(21)} == {410}
    assert [status("127.0.0.1", number) for number in range(21)][-2:] == [410, 429]


@pytest.fixture
def provider(team, settings):
    with Provider() as provider:
        settings.SOCIALACCOUNT_PROVIDERS = providers(provider.url, CLIENT_ID, CLIENT_SECRET, "Acme")
        yield provider


def through(provider, email, client=None, **claims):
    provider.knows(email, **claims)
    client = client or Client()
    asked = urlsplit(client.get("/sign-in/with/sso/").url)
    connection = HTTPConnection(asked.netloc)
    connection.request("GET", f"{asked.path}?{asked.query}")
    with connection.getresponse() as response:
        client.answer = client.get(response.headers["Location"])
    return client


def test_the_provider_is_offered_only_where_it_is_set_up(provider, settings):
    assert "Sign in with Acme" in Client().get("/sign-in/").text
    settings.SOCIALACCOUNT_PROVIDERS = {}
    assert "Sign in with" not in Client().get("/sign-in/").text
    assert Client().get("/sign-in/with/sso/").status_code == 404


def test_the_provider_signs_in_somebody_who_was_invited(team, provider):
    link = invite(team.client, role="editor")
    assert is_in(through(provider, "New@example.com"))
    assert is_in(through(provider, "new@example.com"))
    member = Member.objects.get(user__email="new@example.com")
    assert (member.role, member.user.name) == ("editor", "Sam")
    assert Client().get(link).status_code == 410


@pytest.mark.parametrize(
    ("email", "claims"),
    [
        ("stranger@example.com", {}),
        ("owner@example.com", {"email_verified": False}),
        ("new@example.com", {"email_verified": None}),
        ("owner@example.com", {"aud": "another client"}),
        ("owner@example.com", {"exp": 1}),
    ],
)
def test_the_provider_admits_nobody_else(team, provider, email, claims):
    invite(team.client)
    client = through(provider, email, **claims)
    assert "did not work" in client.answer.text
    assert not is_in(client)
    assert User.objects.count() == 1


def test_a_removed_member_is_not_let_back_in_by_the_provider(provider):
    member = teammate("viewer").member
    assert is_in(through(provider, member.user.email))
    member.delete()
    assert "is not a member" in through(provider, member.user.email).answer.text


def test_a_password_chosen_by_whoever_held_the_link_ends_with_the_first_sign_in(team, provider):
    holder = Client()
    holder.post(invite(team.client), {"name": "Not them", "password": PASSWORD})
    assert is_in(through(provider, "new@example.com"))
    assert not is_in(holder)
    assert not is_in(sign_in("new@example.com"))


def test_somebody_who_is_signed_in_adds_the_provider_and_keeps_their_password(team, provider):
    assert is_in(through(provider, "owner@example.com", team.client))
    assert is_in(through(provider, "owner@example.com"))
    assert is_in(sign_in())


def test_the_provider_does_not_get_round_two_factor(provider, key):
    client = through(provider, "owner@example.com")
    assert not is_in(client)
    client.post("/sign-in/code/", {"code": code_for(key, 1)})
    assert is_in(client)


def test_a_provider_that_is_down_is_said_to_be(provider):
    provider.shutdown()
    provider.server_close()
    assert "cannot be reached" in Client().get("/sign-in/with/sso/").text


def test_a_mail_server_is_read_from_its_url():
    server = mail_server("smtps://me%40example.com:p%2Fw@mail.example.com", "a@example.com")
    assert (server.user, server.password, server.port) == ("me@example.com", "p/w", 465)


@pytest.mark.parametrize(
    ("read", "cause"),
    [
        (lambda: mail_server("smtp://me:hunter2/@mail", "a@example.com"), "GREENROOM_EMAIL_URL"),
        (lambda: mail_server("smtp://mail.example.com", ""), "GREENROOM_EMAIL_FROM"),
        (lambda: providers("https://id.example.com", "id", "", ""), "CLIENT_SECRET"),
        (lambda: providers("http://id.example.com", "id", "hunter2", ""), "https://"),
    ],
)
def test_a_wrong_setting_is_named_and_not_quoted(read, cause):
    with pytest.raises(StartError, match=cause) as error:
        read()
    assert "hunter2" not in str(error.value)


def test_the_pages_of_an_account_are_in_our_own_words(team):
    assert "That email and password do not match." in sign_in(password="wrong").answer.text
    page = team.client.get("/password/").text
    assert "Current password" in page
    assert "Password<" not in page and "placeholder" not in page
    form = {"oldpassword": PASSWORD, "password1": "one that is new", "password2": "one that is new"}
    assert "Your password is changed." in team.client.post("/password/", form, follow=True).text


def test_a_request_for_another_host_gets_a_page_that_says_whom_to_tell(team, settings):
    settings.ALLOWED_HOSTS = ["testserver"]
    answer = team.client.get("/", headers={"Host": "other.example"})
    assert (answer.status_code, "not set up for this address" in answer.text) == (400, True)
