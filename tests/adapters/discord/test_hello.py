from adapters.discord.hello import HELLO


def test_only_a_true_join_gets_one_hello_where_the_bot_may_write(scene):
    discord = scene.discord

    def prepared(name):
        guild = discord.add_guild(name)
        guild.leave()
        return guild

    late = discord.add_guild("Down at the start")
    late.begin_outage()
    welcoming, strict, closed, shadowed = map(prepared, "abcd")
    welcoming.system_channel = welcoming.add_channel("welcome")
    strict.system_channel = strict.general
    strict.general.deny("send_messages")
    silent, lobby = strict.add_channel("silent"), strict.add_channel("lobby")
    closed.general.deny("view_channel")
    bot = scene.start(
        config=f"silent_channels = [{silent.id}]\n[guilds.{shadowed.id}]\nshadow = true"
    )

    late.available = True
    late.rejoin()  # arrives just as a join does
    scene.guild.begin_outage()
    scene.guild.end_outage()
    for guild in (shadowed, closed, welcoming, welcoming, strict):
        guild.rejoin()
    bot.wait_for("hello.failed", guild_id=closed.id, reason="no_channel")
    bot.wait_for("hello.sent", guild_id=strict.id)
    seen = len(bot.log)
    discord.gateway.drop(resumable=False)
    bot.wait_for("gateway.connected", after=seen)
    scene.expect_reaction()

    assert {each.content for each in discord.sent} == {HELLO}
    assert sorted(each.channel_id for each in discord.sent) == [
        welcoming.system_channel.id,
        lobby.id,
    ]
    assert discord.invalid_requests == 0
