import re
import socket
import subprocess
import sys
from threading import Event
from urllib.request import urlopen

import pytest

import patternner
from patternner import PatternnerError, Review
from patternner.review.page.scores import BackgroundScorer
from patternner.review.page.server import _listen, create_app, serve
from patternner.review.page.workspace import Workspace
from patternner.rules.spell import spell_rule
from patternner.text.kinds import KINDS


def ask(client, path, **body):
    return client.post(f"/api/{path}", json=body).json


def listed(client, **query):
    return re.findall(r'data-key="(\w+)"', ask(client, "rules", **query)["html"])


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "evil.example"},
        {"Host": "localhost.evil.example", "Origin": "http://localhost.evil.example"},
        {"Origin": "http://evil.example"},
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_hosts_and_origins_are_refused(client, folder, headers):
    body = {"key": listed(client)[0], "kind": "reject"}
    assert client.post("/api/verdict", json=body, headers=headers).status_code == 403
    assert client.get("/", headers=headers).status_code == 403
    assert not Review(folder).verdicts


def test_a_link_from_another_site_opens_the_page_under_a_strict_policy(client):
    page = client.get("/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"})
    policy = page.headers["Content-Security-Policy"]
    assert page.status_code == 200
    assert "default-src 'none'" in policy and "unsafe" not in policy


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("verdict", {"key": "nothing", "kind": "accept"}, "no rule with the id"),
        ("verdict", {"key": 3}, "must be of the type str"),
        ("rules", [], "must be of the type str"),
        ("entry", {"name": "@city", "kind": "add"}, "cannot be empty"),
        ("add", {"text": "to <loc> _"}, "End the rule with a weight"),
        ("try", {"text": "to <loc> _", "level": 0}, "from 1 to 99"),
        ("lists", {"name": "@cty"}, "Did you mean city"),
        ("explain", {"text": "a " * 20_000}, "at most 20,000"),
    ],
)
def test_a_bad_request_gets_its_cause(client, path, body, cause):
    answer = client.post(f"/api/{path}", json=body)
    assert answer.status_code == 400
    assert cause in answer.json["error"]


def test_mined_rules_without_a_verdict_come_first(client):
    first, *others = listed(client, file="mined.rules")
    ask(client, "verdict", key=first, kind="accept")
    assert listed(client)[: len(others) + 1] == [*others, first]
    assert listed(client, standing="accepted") == [first]


def test_withdrawing_a_verdict_keeps_its_note(client, folder):
    key = listed(client)[0]
    ask(client, "verdict", key=key, kind="reject")
    ask(client, "note", key=key, note="Ask Noor")
    ask(client, "withdraw", key=key)
    assert listed(client, words="noor", standing="unreviewed") == [key]
    assert Review(folder).verdicts[key].note == "Ask Noor"


def test_undo_brings_back_a_replaced_rule_with_its_pinned_weight(client, folder):
    key = listed(client)[0]
    text = spell_rule(Review(folder).rule(key))
    ask(client, "add", text=text, weight="7,5")
    new = ask(client, "add", text="'flew' to <loc> _ +2", instead_of=key, id="edit")["key"]
    assert {k: v.state for k, v in Review(folder).verdicts.items()} == {
        key: "reject",
        new: "pin +2.00",
    }
    assert ask(client, "undo", last="edit")["key"] == key
    assert {k: v.state for k, v in Review(folder).verdicts.items()} == {key: "pin +7.50"}


def test_a_verdict_is_answered_while_scoring_is_stuck(client, folder, monkeypatch):
    started, released = Event(), Event()

    def stuck(*_):
        started.set()
        released.wait()
        raise PatternnerError("stopped")

    monkeypatch.setattr(BackgroundScorer, "_score", stuck)
    assert ask(client, "scores")["pending"]
    started.wait()
    key = ask(client, "verdict", key=listed(client)[0], kind="reject")["key"]
    assert Review(folder).verdicts[key].kind == "reject"
    released.set()


def test_a_misspelt_type_is_pointed_out(client):
    assert "Did you mean pers?" in ask(client, "try", text="<pres> PROPN")["html"]


def test_only_the_mined_corpus_is_called_so(folder, corpus):
    assert Workspace(folder, corpus).session.mined_from_corpus
    assert not Workspace(folder, corpus[:1]).session.mined_from_corpus


def test_a_tab_of_another_book_is_refused(client, folder):
    body = {"key": listed(client)[0], "kind": "reject"}
    assert client.post("/api/verdict", json=body, headers={"X-Book": "other"}).status_code == 503
    assert not Review(folder).verdicts


def test_no_kind_of_test_breaks_the_server(client):
    for kind in KINDS:
        for text in (f"{kind}:to", f"<loc> {kind}:to", f"ARG1 {kind}:2 ARG2 => x"):
            assert client.post("/api/try", json={"text": text}).status_code == 200, text


def test_the_command_serves_a_book_at_its_usual_address(folder, corpus):
    patternner.write(corpus, "jsonl", texts := folder.with_name("corpus.jsonl"))
    with _listen(0, Workspace(folder, corpus).book_id) as usual:
        address = f"http://127.0.0.1:{usual.getsockname()[1]}/"
    command = [sys.executable, "-m", "patternner", "review", "--model", folder, texts]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout.readline().strip() == address
            assert b"patternner review" in urlopen(address).read()
        finally:
            server.terminate()


def test_a_port_in_use_is_explained(folder, corpus):
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(PatternnerError, match="Give --port another"),
    ):
        serve(Workspace(folder, corpus), taken.getsockname()[1], print)


def test_a_book_with_lists_of_weights_can_be_reviewed(paper_book, sample, tmp_path):
    paper_book.save(tmp_path / "paper")
    client = create_app(Workspace(tmp_path / "paper", sample[:3])).test_client()
    key = listed(client, order="weight")[0]
    assert "Precision" in ask(client, "rule", key=key)["matches"]
    assert "row rejected" in ask(client, "verdict", key=key, kind="reject")["rows"][key]
    assert "Chosen" in ask(client, "explain", text="We flew to Lima.", start=11, end=15)["why"]
