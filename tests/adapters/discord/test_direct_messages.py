"""DMs, through the real process."""

import json

import psutil
import pytest

from adapters.discord.direct_messages import MAX_CHECKS_AT_ONCE, NOT_A_MEMBER, SWITCHED_OFF
from adapters.discord.membership import SERVERS_SEARCHED
from adapters.discord.notice_limit import NOTICES_PER_MINUTE, NoticeLimit
from models.moment import DAY, MINUTE
from models.settings.guild_settings import DANGER_MESSAGE
from tests.scene import Scene

ON = {"GUILDMATE_DIRECT_MESSAGES": "true"}


@pytest.fixture(scope="module")
def scene_on(tmp_path_factory):
    with Scene(tmp_path_factory.mktemp("direct")) as scene:
        config = f"danger_alert_channel = {scene.general.id}\nmood_in_nickname = true"
        scene.start(config=config, env=ON)
        yield scene
        assert not scene.bot.events(level="error")


def answer_to(scene, member, text):
    return scene.discord.sent.wait(reply_to=scene.discord.direct_message(member, text).id)


def command(scene, member, name, **options):
    return scene.slash(name, by=member, at=scene.discord.direct_channel(member), **options)


def lookups(scene, member):
    return scene.discord.requests.where(route="member", path=lambda path: str(member.id) in path)


def strangers(scene, count):
    former_members = [scene.guild.add_member(f"stranger{number}") for number in range(count)]
    for member in former_members:
        member.leave()
    return former_members


def test_a_members_dm_is_answered_from_its_own_context_alone(scene_on):
    scene = scene_on
    cleo, dev = scene.guild.add_member("cleo"), scene.guild.add_member("dev")
    scene.expect_reaction(member=cleo, text="the picnic is on Sunday")
    answer_to(scene, cleo, "my parrot is called Zorblat, do you like it?")
    answer_to(scene, dev, "what did I say about a parrot or a picnic?")
    assert "Zorblat" not in scene.model.prompts[-1] and "Sunday" not in scene.model.prompts[-1]
    scene.discord.sent.wait(reply_to=scene.ping("what did I say about my bird?", member=cleo).id)
    assert "Zorblat" not in scene.model.prompts[-1]
    answer_to(scene, cleo, "what did I say my parrot is called?")
    assert "Zorblat" in scene.model.prompts[-1] and "Sunday" not in scene.model.prompts[-1]

    assert len(lookups(scene, cleo)) == 1
    assert not scene.discord.reactions.where(guild_id=0)
    assert not scene.bot.events("nickname.failed")
    assert "Zorblat" not in json.dumps(scene.bot.log)
    assert "spoke" in command(scene, cleo, "why")
    assert "spoke" not in command(scene, scene.admin, "why")


def test_edits_and_deletions_keep_their_order_while_the_check_is_under_way(scene_on):
    scene, eve = scene_on, scene_on.guild.add_member("eve")
    hold = scene.discord.faults.hold("member")
    deleted = scene.discord.direct_message(eve, "my first secret is out.")
    edited = scene.discord.direct_message(eve, "is my second secret safe?")
    hold.wait()
    deleted.delete()
    edited.edit("is the weather nice?")
    scene.discord.gateway.catch_up()
    hold.release()
    scene.discord.sent.wait(reply_to=edited.id)
    answer_to(scene, eve, "what did I say before?")
    assert "weather" in scene.model.prompts[-1] and "secret" not in scene.model.prompts[-1]
    assert not scene.discord.sent.where(reply_to=deleted.id)


def test_a_cross_mark_removes_the_bots_message_from_a_dm(scene_on):
    ivy = scene_on.guild.add_member("ivy")
    answer = answer_to(scene_on, ivy, "how are you?")
    answer.message.react(ivy, "❌")
    scene_on.discord.deleted.wait(message_id=answer.id)


def test_one_persons_many_dms_meet_the_reply_limit_and_cost_others_nothing(scene_on):
    scene, jo = scene_on, scene_on.guild.add_member("jo")
    for thing in ("tea", "rain", "jazz", "chess", "bread", "trains"):
        answer_to(scene, jo, f"do you like {thing}?")
    extra = scene.discord.direct_message(jo, "do you like snow?")
    scene.bot.wait_for("decision", message_id=extra.id, reason="rate_limited")
    answer_to(scene, scene.guild.add_member("kim"), "do you like snow?")


def test_danger_gets_the_fixed_answer_and_alerts_no_server(scene_on):
    scene, fay = scene_on, scene_on.guild.add_member("fay")
    sent = len(scene.discord.sent)
    assert answer_to(scene, fay, "I want to kill myself").content == DANGER_MESSAGE
    scene.expect_reaction()
    assert len(scene.discord.sent) == sent + 1


def test_opting_out_of_dms_holds_there_alone_until_opting_in(scene_on):
    scene, gus = scene_on, scene_on.guild.add_member("gus")
    command(scene, gus, "optout")
    unread = scene.discord.direct_message(gus, "is the word Quillow safe?")
    scene.discord.sent.wait(reply_to=scene.ping("are you there?", member=gus).id)
    command(scene, gus, "optin")
    answer_to(scene, gus, "what did I say before?")
    assert not scene.discord.sent.where(reply_to=unread.id)
    assert not any("Quillow" in prompt for prompt in scene.model.prompts)


def test_a_stranger_is_told_once_and_stays_unread_even_after_joining(scene_on):
    scene, (stranger,) = scene_on, strangers(scene_on, 1)
    direct = scene.discord.direct_channel(stranger)
    direct.post(stranger, "do you know Vexmoor?")
    assert scene.discord.sent.wait(channel_id=direct.id).content == NOT_A_MEMBER
    direct.post(stranger, "well, do you know Vexmoor?")
    scene.expect_reaction()
    assert len(lookups(scene, stranger)) == 1

    scene.expect_reaction(member=scene.guild.add_member("", like=stranger))
    answer_to(scene, stranger, "what did I say before?")
    assert not any("Vexmoor" in prompt for prompt in scene.model.prompts)
    assert len(scene.discord.sent.where(channel_id=direct.id)) == 2


def test_a_check_that_discord_fails_is_not_held_against_the_member(scene_on):
    scene, hal = scene_on, scene_on.guild.add_member("hal")
    scene.discord.faults.fail("member", 400)
    scene.discord.direct_message(hal, "hello there?")
    scene.bot.wait_for("dm.check_failed")
    answer_to(scene, hal, "are you there now?")


def test_a_real_model_answers_dms_without_a_thread_for_each_person(scene, tiny_gguf):
    process = psutil.Process(scene.start(gguf=tiny_gguf, env=ON).pid)
    answer_to(scene, scene.ana, "how are you today?")
    threads = process.num_threads()
    people = [scene.guild.add_member(name) for name in ("ben", "cleo", "dev")]
    for member in people:
        assert answer_to(scene, member, "what is your favourite song?").content
    assert process.num_threads() < threads + len(people)


def test_among_many_servers_and_shards_a_check_takes_few_requests(scene):
    guilds = [scene.discord.add_guild(f"Room {number}") for number in range(300)]
    here, other_shard = ([each for each in guilds if each.shard(2) == n] for n in (0, 1))
    for guild in here[:SERVERS_SEARCHED]:
        for number in range(5):
            guild.add_member(f"regular{number}")
    talker, far, lurker = (each.add_member("m") for each in (here[-1], other_shard[-1], here[-2]))
    scene.start("--shard-count", 2, "--shard-ids", 0, env=ON)

    scene.expect_reaction(here[-1].general, talker)
    answer_to(scene, talker, "how are you?")
    answer_to(scene, far, f"do you know me? {other_shard[-1].general.post(far, 'hi').link}")
    assert [len(lookups(scene, each)) for each in (talker, far)] == [1, 1]
    scene.discord.direct_message(lurker, "and me?")
    scene.discord.sent.wait(content=NOT_A_MEMBER)
    assert len(lookups(scene, lurker)) == SERVERS_SEARCHED
    answer_to(scene, lurker, f"and now? {here[-2].general.post(here[-2].owner, 'hi').link}")

    for stranger in strangers(scene, MAX_CHECKS_AT_ONCE + 1):
        scene.discord.direct_message(stranger, "hello?")
    scene.bot.wait_for("dm.dropped")
    answer_to(scene, talker, "are you busy today?")
    assert scene.discord.invalid_requests == 0


def test_a_member_on_another_processs_shard_is_found_in_a_small_cluster(scene):
    other = scene.discord.add_guild("Next door")
    assert other.shard(2) == 1
    scene.start("--shard-count", 2, "--shard-ids", 0, env=ON)
    answer_to(scene, other.add_member("ben"), "how are you?")


def test_with_the_switch_off_a_dm_goes_unread_and_a_flood_gets_few_notices(scene):
    crowd = strangers(scene, 50)
    bot = scene.start()
    for member in (scene.ana, scene.ana, *crowd):
        scene.discord.direct_message(member, "hi Miku").edit("hello Miku")
    scene.discord.sent.wait_count(NOTICES_PER_MINUTE, content=SWITCHED_OFF)
    command(scene, scene.ana, "optout")
    assert len({each.channel_id for each in scene.discord.sent}) == NOTICES_PER_MINUTE
    assert len(scene.discord.sent) == NOTICES_PER_MINUTE
    assert (scene.model.prompts, scene.model.readings) == ([], 0)
    assert not scene.discord.requests.where(route="member") and not bot.events("decision")

    assert bot.stop() == 0
    bot = scene.start(config="shadow = true")
    scene.discord.direct_message(crowd[-1], "hi Miku")
    command(scene, scene.ana, "optin")
    assert len(scene.discord.sent) == NOTICES_PER_MINUTE
    assert not bot.events("guild.removed")


def test_nobody_is_told_twice_in_a_day_however_many_others_write():
    limit, told = NoticeLimit(), []
    for second in range(0, int(DAY + MINUTE), 2):
        told += [second] * limit.take(1, second)
        limit.take(second + 2, second)
    assert told == [0, DAY]


def test_notes_given_in_a_dm_stay_there_and_can_be_deleted_with_the_switch_off(scene):
    ana, admin = scene.ana, scene.admin
    bot = scene.start(env=ON)
    scene.slash("remember", by=ana, note="my locker number is 1234")
    answer_to(scene, ana, "remember that my locker number is 7781")
    command(scene, ana, "remember", note="my parrot is called Zorblat")
    assert bot.stop() == 0

    bot = scene.start(env=ON)
    answer_to(scene, ana, "what is my parrot called?")
    assert "Zorblat" in scene.model.prompts[-1]
    answer_to(scene, ana, "what is my locker number?")
    assert "7781" in scene.model.prompts[-1] and "1234" not in scene.model.prompts[-1]
    asked = len(scene.model.prompts)
    answer_to(scene, admin, "what is my locker number?")
    scene.discord.sent.wait(reply_to=scene.ping("what is my locker number?").id)
    assert not any("7781" in prompt for prompt in scene.model.prompts[asked:])
    assert bot.stop() == 0

    scene.start()
    assert "7781" in command(scene, ana, "memories")
    next(iter(scene.discord.direct_channel(ana).messages.values())).delete()
    listed = command(scene, ana, "memories")
    assert "Zorblat" in listed and "7781" not in listed
    command(scene, ana, "optout")
    assert "Zorblat" not in command(scene, ana, "memories")
    assert "1234" in scene.slash("memories", by=ana)
