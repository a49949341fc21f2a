def test_a_rename_that_is_held_back_or_not_allowed_is_reported_with_its_own_cause(room):
    guild, bot = room.guild, room.bot
    room.discord.route_limits["nickname"] = (5, 300)
    room.slash("guildmate settings", key="mood_in_nickname", value="true")
    room.slash("guildmate mood", mood="shy")
    room.slash("guildmate mood", mood="happy")
    failed = bot.wait_for("nickname.failed", guild_id=guild.id)
    assert failed["reason"] == "discord_rate_limit" and "Change Nickname" not in failed["detail"]

    strict = room.join("Strict")
    strict.everyone.revoke("change_nickname")
    room.slash(
        "guildmate settings", strict.owner, strict.general, key="mood_in_nickname", value="true"
    )
    room.slash("guildmate mood", strict.owner, strict.general, mood="shy")
    assert "Change Nickname" in bot.wait_for("nickname.failed", guild_id=strict.id)["detail"]
    assert room.discord.invalid_requests == 0
