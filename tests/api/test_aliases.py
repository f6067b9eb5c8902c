import pytest

from api.access.users import FIRST_ADMIN, add_user, list_users, remove_user
from api.access.welcome import first_admin
from curation import InputError, Kind
from curation.termbase.requests import Edit, TermEdit
from models.vocabulary import Role

ADDRESS = "first.last@example.org"


@pytest.fixture
def by_command(termtide, write, monkeypatch):
    """Decides on the pump under the login name `login`."""
    monkeypatch.setenv("LOGNAME", "login")

    def by_command_(workspace, verdict, *more):
        table = write("decided.csv", f"term,decision\npump,{verdict}\n")
        return termtide(workspace.folder, "terms", "decide", table, *more).messages

    return by_command_


def reviewers(workspace):
    return [one.reviewer for one in workspace.reviewers.tallies()]


def test_whoever_serves_is_one_reviewer_by_command_and_as_the_first_admin(service, by_command):
    workspace = service.workspace
    by_command(workspace, "accept")
    first_admin(workspace, service.url)
    page = service.client("admin", FIRST_ADMIN)
    assert "Withdraw my decision" in page.get(f"/terms/{workspace.term('pump').id}").text
    page.post("/decisions", data={"kind": "term", "term": "pump", "verdict": "reject"})
    assert "This table gave 1 row before" in by_command(workspace, "accept")
    assert (workspace.term("pump").status, reviewers(workspace)) == ("rejected", [FIRST_ADMIN])
    by_command(workspace, "withdraw")
    assert workspace.term("pump").status == "pending"
    page.post("/decisions", data={"kind": "term", "term": "pump", "verdict": "reject"})
    assert workspace.term("pump").status == "rejected"


def test_a_login_name_stands_for_the_user_whose_address_begins_with_it(workspace, answer, by_command):
    first_admin(workspace, "http://localhost")
    add_user(workspace.database, "login@example.org", None)
    answer(workspace, "pump", "reject", "Login@Example.org", source="studio")
    by_command(workspace, "accept")
    assert (workspace.term("pump").status, reviewers(workspace)) == ("accepted", ["login@example.org"])
    remove_user(workspace.database, "login@example.org")
    first_admin(workspace, "http://localhost")
    assert reviewers(workspace) == ["login@example.org"]


def test_nothing_is_assumed_among_several_admins_or_against_an_admins_word(empty, answer, by_command):
    for email in (ADDRESS, "other@example.org"):
        add_user(empty.database, email, Role.ADMIN, [])
    by_command(empty, "accept")
    answer(empty, "pump", "reject", "other")
    first_admin(empty, "http://localhost")
    assert reviewers(empty) == ["login", "other"]


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_an_alias_ends_a_dispute_with_oneself_and_can_be_taken_back(request, database, answer, by_command, termtide):
    workspace = request.getfixturevalue("empty") if database == "sqlite" else request.getfixturevalue("on_postgresql")()
    by_command(workspace, "reject")
    answer(workspace, "pump", "accept", ADDRESS, source="studio")
    add = workspace.folder, "users", "add", ADDRESS, "--no-label-studio", "--alias"

    assert "Decisions made as login are theirs" in termtide(*add, "Login").messages
    assert (workspace.term("pump").status, reviewers(workspace)) == ("accepted", [ADDRESS])
    assert len(workspace.termbase.meanings(workspace.term("pump").id)) == 1
    termtide(*add, "")
    assert (workspace.term("pump").status, reviewers(workspace)) == ("disputed", [ADDRESS, "login"])


def test_topics_follow_an_alias_and_a_table_is_the_same_under_either_name(workspace, answer, write):
    [topic] = workspace.topics(limit=1)
    workspace.decide(Kind.TOPIC, table := write("topics.csv", f"id,decision\n{topic.id},accept\n"), "login")
    answer(workspace, topic, "reject", ADDRESS)
    add_user(workspace.database, ADDRESS, None, ["login"])
    assert (workspace.decide(Kind.TOPIC, table, ADDRESS).new, workspace.topic(topic.id).status) == (0, "rejected")


def test_an_old_address_becomes_an_alias_with_its_own(empty):
    add_user(empty.database, "old@example.org", None)
    with pytest.raises(InputError, match=r"old@example\.org is a user"):
        add_user(empty.database, ADDRESS, None, ["old@example.org"])
    remove_user(empty.database, "old@example.org")
    add_user(empty.database, ADDRESS, None, ["old@example.org"])
    assert [user.aliases for user in list_users(empty.database)] == [["old", "old@example.org"]]


def test_a_model_learns_from_a_dispute_that_an_alias_ended(workspace, answer):
    for term, verdict, reviewer in (
        ("valve", "accept", ADDRESS),
        ("door", "reject", ADDRESS),
        ("pump", "reject", "login"),
    ):
        answer(workspace, term, verdict, reviewer)
    answer(workspace, "pump", "accept", ADDRESS)
    workspace.retrain()
    add_user(workspace.database, ADDRESS, None, ["login"])
    assert [model.accepted for model in workspace.retrain() if model.kind is Kind.TERM] == [2]


@pytest.mark.parametrize(("given", "reviewer"), [(None, "sam"), (["sam"], "sam@example.org")])
def test_a_login_name_that_two_users_share_stands_only_for_whom_an_admin_said(empty, answer, given, reviewer):
    add_user(empty.database, "sam@example.org", None, given)
    add_user(empty.database, "sam@example.com", None)
    answer(empty, "pump", "accept", "sam")
    assert reviewers(empty) == [reviewer]


def test_a_restore_keeps_the_aliases_and_applies_them_to_the_backup(empty, answer):
    answer(empty, "pump", "reject", "login")
    answer(empty, "pump", "accept", ADDRESS)
    file = empty.keeping.back_up()
    add_user(empty.database, ADDRESS, None, ["login"])
    empty.keeping.restore(file, replace=True)
    assert [user.aliases for user in list_users(empty.database)] == [["login"]]
    assert (empty.term("pump").status, reviewers(empty)) == ("accepted", [ADDRESS])


def test_the_termbases_history_follows_an_alias(empty):
    empty.termbase.by("login").add(Edit([TermEdit("pump")]))
    add_user(empty.database, ADDRESS, None, ["login"])
    assert [change.author for change in empty.termbase.history().items] == [ADDRESS]
    empty.termbase.by(ADDRESS).undo()
    assert empty.termbase.concepts().items == []
