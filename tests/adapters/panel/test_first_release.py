"""Calls as the first release's manual gave them, and the fields that it promised."""


def test_each_call_of_that_manual_still_answers_as_it_said(api, guild):
    form = {"Content-Type": "application/x-www-form-urlencoded"}  # as `curl -d` sends
    one, channel = {"guild_id": guild.id}, f"{guild.path}/channels/{guild.general.id}"
    said, settings = {"status", "message"}, f"{guild.path}/settings"
    calls = [
        ("POST", "/autonomous/reaction", one, said),
        ("POST", "/api/actions/mood", one | {"mood": "shy"}, said),
        ("POST", "/api/actions/pause", one | {"minutes": 5}, said),
        *(("POST", f"/api/actions/{each}", one, said) for each in ("resume", "sleep", "wake")),
        *(("PUT", channel, {"mode": mode}, said) for mode in ("off", "react-only", "full")),
        ("GET", "/api/guilds?q=room&page=1&per_page=100&status=false", None,
         {"total", "page", "pages", "guilds", "invite_link"}),
        ("GET", guild.path, None, {"actor", "status", "channels"}),
        ("PATCH", settings, {"channels": [guild.general.id], "persona": "Shy."}, {"settings"}),
        ("DELETE", f"{settings}/persona", None, {"settings"}),
        ("PUT", f"{guild.path}/card", {"name": "Rin", "description": "Drums."}, {"settings"}),
        ("GET", "/api/feeds", None, {"feeds"}),
        ("GET", "/api/playground", None, {"messages"}),
        ("POST", "/api/playground", {"text": "nice day", "mention": False}, {"messages"}),
        ("GET", "/api/overview", None, {"status", "model_name", "model_error", "moods"}),
        ("GET", "/healthz", None, {"status", "gateway", "model", "actors"}),
    ]  # fmt: skip
    for method, path, body, fields in calls:
        reply = api.send(method, path, body, form)
        assert reply.status == 200 and fields <= reply.json.keys(), (method, path, reply.body)

    for setting in api.get(settings)["settings"].values():
        assert {"value", "source", "type", "description"} <= setting.keys()
    assert {"state", "error", "newest"} <= api.get("/api/feeds")["feeds"][0].keys()
    started = api.act("resume")
    assert started.status == 202
    finished = api.finished_rounds()[0]
    assert [finished[key] for key in ("total", "answered", "counts")] == [2, 2, {"done": 2}]
    assert finished["latest"][0].keys() == {"guild_id", "name", "reason", "message"}
    assert api.send("DELETE", f"/api/rounds/{started.json['round']['id']}").status == 200
    assert api.send("DELETE", "/api/session").status == 204
    assert api.act("pause", **one).json == (
        {"status": "error", "reason": "invalid", "message": "minutes: this is required."}
    )
