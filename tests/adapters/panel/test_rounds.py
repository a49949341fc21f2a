"""Requests for all servers."""

import pytest

from adapters.panel.rounds import MAX_UNFINISHED_IN_LANE
from tests.adapters.panel.client import Client
from tests.scene import Scene

GUILDS = 40


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    with Scene(tmp_path_factory.mktemp("rounds"), rate_limits=False) as scene:
        for number in range(GUILDS - 1):
            scene.discord.add_guild(f"Room {number}")
        bot = scene.start(config="scheduled_reaction_probability = 0\nchattiness = 0")
        scene.api = Client.of(bot, scene.data_dir)
        yield scene


def stop_all(api):
    for each in api.get("/api/rounds")["rounds"]:
        api.send("DELETE", f"/api/rounds/{each['id']}")


def test_a_round_of_reactions_is_narrow_is_not_stacked_and_lets_live_chat_by(many):
    api, discord, seen = many.api, many.discord, len(many.discord.requests)
    hold = discord.faults.hold("history")
    first = api.act("react").json["round"]
    hold.wait()
    assert api.act("react").json["round"]["id"] == first["id"]
    many.expect_reaction()
    stopped = api.send("DELETE", f"/api/rounds/{first['id']}").json["round"]
    assert (stopped["state"], stopped["total"]) == ("stopped", GUILDS)
    hold.release()
    discord.requests.wait(route="history", after=seen)
    many.expect_reaction()
    assert len(discord.requests.where(route="history", after=seen)) <= 2 + stopped["answered"]


def test_changes_reach_every_server_in_the_order_they_were_asked_for(many):
    api = many.api
    api.act("pause", minutes=5), api.act("resume"), api.act("mood", mood="shy")
    assert [each["counts"] for each in api.finished_rounds()[:3]] == [{"done": GUILDS}] * 3
    statuses = [each["status"] for each in api.get("/api/guilds?per_page=100")["guilds"]]
    assert {(each["state"], each["mood"]) for each in statuses} == {("awake", "shy")}


def test_only_a_few_rounds_may_wait(many):
    many.model.may_answer.clear()
    statuses = [many.api.act(action).status for action in ("speak", "share") * 3]
    assert statuses[: MAX_UNFINISHED_IN_LANE + 1] == [202] * MAX_UNFINISHED_IN_LANE + [429]
    assert many.model.asked.wait(30)
    assert len(many.model.prompts) == 1
    stop_all(many.api)
    many.model.may_answer.set()
    many.discord.sent.wait()
