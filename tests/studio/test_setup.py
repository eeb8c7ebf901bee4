import pytest

from studio.accounts.setup import setup_path
from studio.authoring.models import Item
from studio.workspaces.models import Member, StoredSecret, User
from tests.studio.team import PASSWORD

pytestmark = pytest.mark.django_db
OWNER = {"name": "Owner", "email": "Owner@Example.com", "password": PASSWORD, "workspace": "Shop"}


def test_the_link_makes_an_owner_a_workspace_and_its_starters(client):
    page = client.post(setup_path(), OWNER, follow=True)
    assert "Load the sample" in page.text
    assert Member.objects.get().workspace.name == "Shop"
    assert set(Item.everywhere.values_list("kind", flat=True)) == {"persona", "rubric"}


def test_the_link_works_once(client):
    link = setup_path()
    client.post(link, OWNER)
    client.logout()
    page = client.post(link, OWNER | {"email": "second@example.com"}, follow=True)
    assert "no longer works" in page.text
    assert User.objects.count() == 1
    assert setup_path() is None


def test_a_guessed_link_makes_nobody(client):
    assert client.post("/setup/guess/", OWNER).status_code == 404
    assert not User.objects.exists()
    assert "Not set up yet" in client.get("/", follow=True).text


def test_a_weak_password_is_refused_and_the_rest_is_kept(client):
    page = client.post(setup_path(), OWNER | {"password": "password"})
    assert "too common" in page.text
    assert 'value="Shop"' in page.text


def test_the_owner_signs_in_whatever_the_case_of_their_email(client):
    client.post(setup_path(), OWNER)
    client.post("/sign-out/")
    assert client.get("/runs/").status_code == 302
    client.post("/sign-in/", {"login": "OWNER@example.com", "password": PASSWORD})
    assert client.get("/runs/").status_code == 200


def test_the_environments_model_is_offered_but_not_taken_unasked(client, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-from-the-environment")
    page = client.get(setup_path())
    assert "OPENAI_API_KEY" in page.text
    assert "sk-from" not in page.text
    client.post(setup_path(), OWNER)
    assert not StoredSecret.everywhere.exists()


def test_the_environments_model_is_connected_when_named(client, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-from-the-environment")
    monkeypatch.setenv("OPENAI_BASE_URL", "https://models.example.com/v1")
    client.post(setup_path(), OWNER | {"model": "some-model"})
    assert Item.everywhere.get(kind="model").content["model"] == "some-model"
    assert StoredSecret.everywhere.get().origin == "https://models.example.com"
