"""Follows whom admins have the bot ignore, and erases what it remembers of them."""

from actors.guild.context import GuildContext
from actors.guild.erasure import Eraser
from actors.guild.tasks import Tasks
from models.chat import consent
from models.settings.guild_settings import GuildSettings


def on_settings(context: GuildContext, tasks: Tasks, eraser: Eraser, before: GuildSettings) -> None:
    guild, settings = context.guild, context.guild.settings
    for member_id in set(settings.ignored_members) - set(before.ignored_members):
        _erase(context, eraser, member_id)
    roles: dict[int, tuple[int, ...]] = {}
    if not set(settings.ignored_roles) <= set(before.ignored_roles):
        guild.state.last_opt_out_at = context.chat.now()
        messages = [each for talk in guild.conversations.values() for each in talk.messages]
        messages += [task.message for task in tasks.all() if task.message]
        roles = {each.author_id: each.role_ids for each in messages if each.role_ids}
        roles |= {member.id: member.role_ids for member in guild.members.values()}
    # Those remembered are noted again, which drops the roles that are no longer ignored.
    for member_id, role_ids in (roles | guild.state.ignored_by_role).items():
        note_roles(context, eraser, member_id, role_ids)


def note_roles(
    context: GuildContext, eraser: Eraser, member_id: int, role_ids: tuple[int, ...]
) -> bool:
    """Returns whether the stored state changed."""
    changed = consent.note_roles(context.guild, member_id, role_ids)
    if changed and member_id in context.guild.state.ignored_by_role:
        _erase(context, eraser, member_id)
    return changed


def _erase(context: GuildContext, eraser: Eraser, member_id: int) -> None:
    context.guild.state.last_opt_out_at = context.chat.now()  # for the bot's own older lines
    eraser.ignored(member_id)
