"""The HTTP API, against the real process and the stand-in Discord."""

import http.client
import json
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from prometheus_client.parser import text_string_to_metric_families
from yarl import URL

from adapters.panel import wire
from tests.adapters.panel.test_access import with_own_panel

REACT = "/autonomous/reaction"


def metric(api, name, **labels):
    families = text_string_to_metric_families(api.send("GET", "/metrics").body.decode())
    samples = [sample for family in families for sample in family.samples if sample.name == name]
    return sum(each.value for each in samples if labels.items() <= each.labels.items())


@pytest.mark.parametrize("spell", [int, str])
def test_a_reaction_is_queued_for_a_guild_given_as_number_or_string(api, shared, guild, spell):
    reply = api.send("POST", REACT, {"guild_id": spell(guild.id)})
    message = f"Autonomous reaction queued for server {guild.id}"
    assert (reply.status, reply.json) == (200, {"status": "ok", "message": message})
    shared.discord.reactions.wait(message_id=guild.earlier.id)
    assert shared.bot.wait_for("reaction.added", guild_id=guild.id)["trigger"] == "manual"


@pytest.mark.parametrize("body", [None, b"{}", b"null", b'\xef\xbb\xbf{"guild_id": null}\r\n'])
def test_without_a_guild_the_reaction_is_queued_for_all(api, shared, guild, body):
    reply = api.send("POST", REACT, body)
    assert reply.json == {"status": "ok", "message": "Autonomous reaction queued for all servers"}
    shared.discord.reactions.wait(message_id=guild.earlier.id)
    assert api.finished_rounds()[0]["answered"] == 2


def test_an_id_keeps_its_last_digit_and_an_unknown_one_is_404(api, guild):
    reply = api.send("POST", REACT, {"guild_id": guild.id + 1})
    assert reply.status == 404 and str(guild.id + 1) in reply.json["message"]
    for path in ("/api/guilds/5", "/api/guilds/5/settings", "/api/events?guild_id=5"):
        assert api.send("GET", path).json["reason"] == "unknown_guild"


@pytest.mark.parametrize(
    ("path", "body", "field"),
    [
        *((REACT, {"guild_id": bad}, "guild_id") for bad in ("", "x", 1e18, True, [], 0, 2**70)),
        (REACT, {"guildId": 5}, "guildId"),
        (f"{REACT}?guild_id=5", None, "guild_id"),
        *((REACT, bad, "body") for bad in (b"guild_id=5", b"[5]", b"\xff", b"[" * 50_000)),
        ("/api/actions/mood", {"mood": "livid"}, "mood"),
        ("/api/actions/pause", {}, "minutes"),
        ("/api/actions/pause", {"minutes": -1}, "minutes"),
        ("/api/playground", {"text": "  "}, "text"),
        ("/api/playground", {"text": "a" * 4001}, "text"),
    ],
    ids=lambda value: ascii(value)[:24],
)
def test_a_bad_body_is_a_400_that_names_the_field_and_starts_nothing(api, path, body, field):
    before = api.get("/api/rounds")
    reply = api.send("POST", path, body)
    assert reply.status == 400 and reply.json["message"].startswith(f"{field}: ")
    assert api.get("/api/rounds") == before


def test_no_json_at_all_breaks_a_route_or_an_actor(api, guild):
    keys = st.sampled_from([*api.get(f"{guild.path}/settings")["settings"], "mode", "name", "é"])
    values = st.recursive(
        st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
        lambda inner: st.lists(inner, max_size=2) | st.dictionaries(keys, inner, max_size=2),
        max_leaves=4,
    )

    @settings(max_examples=150)
    @given(st.dictionaries(keys, values, max_size=2))
    def check(body):
        assert api.send("PATCH", f"{guild.path}/settings", body).status in (200, 400)
        assert api.send("PUT", f"{guild.path}/card", body).status in (200, 400)

    check()
    assert api.get(guild.path)["actor"]["restarts"] == 0


def test_an_oversized_body_is_413_with_or_without_a_length(api, guild):
    assert api.send("POST", REACT, b" " * 2_000_000).status == 413
    chunked = b"11000\r\n" + b" " * 0x11000 + b"\r\n0\r\n\r\n"
    assert api.send("POST", REACT, chunked, {"Transfer-Encoding": "chunked"}).status == 413
    assert api.send("PUT", f"{guild.path}/card", b" " * 21 * 2**20).status == 413


def stalled(api, method, path):
    """A request whose body stops after its first byte."""
    url = URL(api.url)
    connection = http.client.HTTPConnection(url.host, url.port, timeout=20)
    headers = {"Authorization": f"Bearer {api.token}", "Content-Length": "1000"}
    connection.request(method, path, b"{", headers)
    return closing(connection)


def test_a_stalled_card_upload_holds_up_no_other(api, guild):
    card = {"name": "Rin", "description": "Drums."}
    with stalled(api, "PUT", f"{guild.path}/card") as first:
        assert api.send("PUT", f"{guild.path}/card", card).status == 200
        first.send(json.dumps(card)[1:].ljust(999).encode())
        assert first.getresponse().status == 200  # so it was still waiting


def test_a_body_that_stalls_is_408(monkeypatch):
    def check(client, _app):
        with stalled(client, "POST", REACT) as connection:
            assert connection.getresponse().status == 408

    monkeypatch.setattr(wire, "BODY_SECONDS", 0.1)
    with_own_panel(check)


@pytest.mark.parametrize(
    "start", ["/static/", "/static/js/", "/static/logo.svg/", "/api/guilds/", "/"]
)
def test_a_very_long_path_is_404(api, start):
    for rest in ("a" * 300, "9" * 5000, "a/" * 2500):
        assert api.send("GET", start + rest).status == 404
        assert api.send("DELETE", f"/api/rounds/{rest}").status == 404


def test_an_action_answers_with_its_outcome(api, shared, guild):
    def state():
        status = api.get(guild.path)["status"]
        return status["state"], status["mood"]

    assert "shy 🙈" in api.act("mood", guild_id=guild.id, mood=" Shy ").json["message"]
    api.act("sleep", guild_id=guild.id)
    assert state() == ("asleep", "asleep")
    refused = api.act("react", guild_id=guild.id)
    assert (refused.status, refused.json["reason"]) == (409, "asleep")
    api.act("wake", guild_id=guild.id)
    api.act("pause", guild_id=guild.id, minutes=5)
    assert state() == ("paused", "shy")
    api.act("resume", guild_id=guild.id)
    reacted = api.act("react", guild_id=guild.id).json["message"]
    assert shared.discord.reactions.wait(guild_id=guild.id).emoji in reacted


def test_a_setting_is_checked_shows_its_source_and_can_be_reset(api, guild):
    path = f"{guild.path}/settings"

    def chance(reply):
        setting = reply.json["settings"]["reaction_probability"]
        return setting["value"], setting["source"]

    assert chance(api.send("PATCH", path, {"reaction_probability": "25%"})) == (0.25, "changed")
    refused = api.send("PATCH", path, {"reaction_probability": 0, "time_zone": "Mars"})
    assert refused.status == 400 and refused.json["message"].startswith("time_zone: ")
    assert chance(api.send("GET", path)) == (0.25, "changed")
    assert chance(api.send("DELETE", f"{path}/reaction_probability")) == (1, "file")


def test_a_card_becomes_the_persona_unless_it_is_too_long(api, guild):
    def upload(description):
        card = {"spec": "chara_card_v2", "data": {"name": "Rin", "description": description}}
        return api.send("PUT", f"{guild.path}/card", card)

    persona = upload("{{char}} drums.").json["settings"]["persona"]["value"]
    assert (persona["name"], persona["description"]) == ("Rin", "Rin drums.")
    assert "tokens" in upload("long " * 15_000).json["message"]


def test_feeds_show_their_state_and_none_of_their_credentials(api):
    feeds = api.until("/api/feeds", lambda answer: "unread" not in str(answer))["feeds"]
    assert [(each["name"], each["state"], each["count"]) for each in feeds] == [
        ("news", "ok", 1),
        ("gone", "failing", 0),
    ]
    assert "hunter2" not in json.dumps(feeds) and "reader" not in json.dumps(feeds)


def test_the_list_searches_pages_and_gives_ids_as_strings(api, guild):
    def names(query):
        return [each["name"] for each in api.get(f"/api/guilds?{query}")["guilds"]]

    assert names("") == [guild.name, "Tea room"]
    assert (
        names("q=TEA") == names("per_page=1&page=2") == names("per_page=1&page=9") == ["Tea room"]
    )
    tea_room = api.get("/api/guilds?q=tea")["guilds"][0]["id"]
    assert names(f"per_page=1&first={tea_room}") == ["Tea room"]
    (found,) = api.get(f"/api/guilds?q={guild.id}")["guilds"]
    assert found["id"] == str(guild.id)
    (channel,) = found["status"]["channels"]
    assert {
        "id": str(guild.general.id),
        "name": "general",
        "mode": "full",
    }.items() <= channel.items()
    assert 0 <= found["status"]["timers"]["autonomous_reaction"] <= 1200
    assert api.send("GET", "/api/guilds?per_page=5000").json["message"].startswith("per_page: ")


def test_the_stream_gives_one_guilds_decisions_without_their_text(api, shared, guild):
    with api.events(f"?guild_id={guild.id}") as events:
        shared.expect_reaction()
        message = guild.general.post(guild.owner, "a private remark")
        seen = [next(events)]
        while seen[-1]["event"] != "reaction.added":
            seen.append(next(events))
    assert shared.bot.events("decision", heard="a private remark")  # log_text is on
    assert "private" not in str(seen)
    assert {each["guild"] for each in seen} == {guild.name}
    decision = next(each for each in seen if each["event"] == "decision")
    assert decision["reason"] == "live" and decision["decision_id"] == seen[-1]["decision_id"]
    assert seen[-1]["message_id"] == str(message.id)


def test_metrics_count_what_happens_and_name_no_guild(api, guild):
    before = metric(api, "guildmate_outcomes_total", kind="reaction", outcome="done")
    api.act("react", guild_id=guild.id)
    assert metric(api, "guildmate_outcomes_total", kind="reaction", outcome="done") == before + 1
    assert metric(api, "guildmate_latency_seconds_count", kind="reaction") == before + 1
    assert metric(api, "guildmate_guilds", health="running") == 2
    assert metric(api, "guildmate_gateway_up") == metric(api, "guildmate_model_up") == 1
    assert str(guild.id).encode() not in api.send("GET", "/metrics").body


def test_the_playground_is_no_server_and_leaves_no_trace(api, shared):
    before = metric(api, "guildmate_latency_seconds_count"), len(shared.discord.reactions)
    messages = api.send("POST", "/api/playground", {"text": "my secret garden"}).json["messages"]
    reaction = messages[-1]["reaction"]
    assert reaction["emoji"] in dict(reaction["candidates"]) and len(reaction["candidates"]) > 1
    assert (metric(api, "guildmate_latency_seconds_count"), len(shared.discord.reactions)) == before
    assert api.get("/api/guilds")["total"] == api.get("/healthz")["actors"]["running"] == 1
    assert api.act("wake").json["round"]["total"] == 1
    assert api.act("wake", guild_id=1).status == 404
    shared.expect_reaction()
    assert "secret garden" not in str(shared.bot.log) and not shared.bot.events(guild_id=1)


def test_one_item_of_a_list_is_added_or_removed_and_bad_ones_change_nothing(api, guild):
    path = f"{guild.path}/settings"
    for method, item in (("PUT", 5), ("PUT", 6), ("PUT", 5), ("DELETE", 6), ("DELETE", 7)):
        assert api.send(method, f"{path}/ignored_members/{item}").status == 200
    for bad in ("ignored_members/ana", "chattiness/5", "nothing/5", "feeds/unheard-of"):
        assert api.send("PUT", f"{path}/{bad}").status == 400, bad
    assert api.values(guild)["ignored_members"] == ["5"]


def test_what_is_for_one_channel_never_reaches_more(api, guild):
    channel = guild.general.id
    assert api.act("pause", minutes=5, channel_id=channel).status == 400
    assert api.act("pause", minutes=5, guild_id=guild.id, channel_id=channel + 1).status == 400
    assert api.send("PATCH", f"{guild.path}/channels/{channel}", {"shadow": True}).status == 400
    assert api.send("POST", f"{guild.path}/forget", {"channel_id": channel}).status == 400
    assert api.get(guild.path)["status"]["state"] == "awake"


def test_every_setting_is_taken_back_as_it_was_given(api, guild):
    values = api.values(guild)
    api.change(guild, **values)
    assert api.values(guild) == values
