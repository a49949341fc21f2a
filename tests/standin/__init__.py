"""A stand-in Discord on loopback: REST and gateway, driven from plain synchronous tests.

    with StandIn() as discord:
        guild = discord.add_guild("Tea room")
        ana = guild.add_member("ana", nick="Ana")
        with BotProcess(discord, tmp_path) as bot:
            bot.wait_for("ready")
            message = guild.general.post(ana, f"hello {guild.me.mention}")
            assert discord.sent.wait(reply_to=message.id).notified == set()

Every call is thread-safe. Every wait takes `timeout` and fails with what was seen instead.
Ids are ints. Permissions go by discord.py's names, such as "add_reactions".

StandIn(privileged=("message_content", "presences"), shards=None, rate_limits=True,
        compress=True, heartbeat_seconds=41.25)
    api_url, gateway_url, token, user (the bot, "Miku"), guilds, invalid_requests
    privileged, shards        settable; None recommends the fewest shards that Discord accepts
    add_guild(name, id=None)  a join, if the bot is connected; consecutive ids rotate over shards
    direct_channel(member)    a Channel, for posts and slash commands; its guild_id is recorded as 0
    direct_message(member, text) -> Message
    privacy_policy_url, route_limits   settable; the latter maps a route to (requests, seconds)
    flood(channels, count, text=...)   sends without keeping; returns once the client has read all
    slash(member, channel, "group sub", **options) -> Interaction   (pass Upload(name, data) for
    context_menu(member, name, message) -> Interaction               an attachment)
    autocomplete(member, channel, "group sub", option, typed, **options) -> [(name, value)]
    commands.registered       what the bot synced
    wait_until(predicate, what)

Guild     id, general, me, owner, everyone, bot_role, shard(count), add_channel(name),
          add_forum(name), add_voice_channel(name), system_channel (settable),
          add_member(name, nick=, admin=, bot=, like=), add_webhook(name),
          add_role(name, *permissions), add_emoji(name), leave(), rejoin(), begin_outage(),
          end_outage()
Member    id, mention, nick, set_presence(status, playing=, listening=), give(role), take(role),
          time_out(seconds), leave(); `admin=True` gives Manage Server,
          `like=` reuses another's account
Role      id, mention, grant(*permissions), revoke(*permissions)
Channel   id, mention, messages, post(author, text, reply_to=, ping=, age=, sticker=, type=),
          type(member), add_thread(name, archived=, locked=, start=, private=),
          add_post(title, author, text, age=), set_state(archived=, locked=), bulk_delete(list),
          deny(*permissions, target=), allow(...), clear_overwrites(), delete()
          Mentions are read from the text. `age` in seconds back-dates a message, which then is
          only in the history. The default `target` is the bot. `post` also takes what
          parts.py makes: post(ana, **parts.poll(...)).
Webhook   id, named(name)
Message   id, link, content, reactions, edit(text), delete(), react(member, emoji),
          unreact(member, emoji), set_embeds(*embeds)
Interaction  wait_answer(containing="") -> Answer(text, ephemeral, body), answers, deferred,
          wait_acknowledged(), acknowledged_after (seconds). Waits fail on a missed 3 s deadline.

Buttons, menus, forms and files are in interactions.py, and pictures (`media`) in media.py.

Records, each a sequence with wait(**fields), wait_count(n, **fields) and where(**fields). Waits
take `after=index`; a field may be a predicate; every entry has `at`, from time.monotonic().
    reactions    guild_id, channel_id, message_id, emoji
    sent         guild_id, channel_id, id, content, reply_to, notified, nonce, message
    deleted      guild_id, channel_id, message_id   (by the bot)
    typing       guild_id, channel_id
    nicknames    guild_id, nick
    requests     route, method, path, channel_id, status, code, body
    identifies   shard, shard_count, intents
    resumes      shard, accepted, replayed
    heartbeats   shard, sequence
    presences    shard, status, activities   (the bot's own)

gateway   wait_connected(shards=1), catch_up() (the client has read all that was sent),
          drop(resumable=True, shard=None), close(code, shard=None), fail_handshakes(count),
          refusing (settable: while true, every handshake fails)
faults    fail(route, status, code=0, times=1, channel=, carried_out=False),
          rate_limit(route, retry_after, is_global=False, shared=False, times=1, channel=),
          hold(route, channel=) -> Hold with wait() and release(), clear()
          `times=None` is for ever. Routes: me, application, gateway, guilds, guild, channels,
          member, nickname, channel, history, message, send, delete, react, typing, sync,
          sync_guild, commands, callback, follow_up, response, edit_response, attachment.

With `rate_limits`, requests are held to 50 a second, and per channel to one reaction in 250 ms
and five messages in 5 s.
"""

from tests.standin.commands import Upload
from tests.standin.server import StandIn

__all__ = ["StandIn", "Upload"]
