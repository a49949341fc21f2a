"""What a guild's actor does by the clock, and which of those timers its settings call for."""

from collections.abc import Callable

from actors.guild.context import GuildContext
from actors.guild.outcomes import Outcomes
from actors.guild.reaction_search import ReactionSearch
from actors.guild.speaking import Speaking
from actors.outcomes import MoodChanged
from actors.runtime.timers import Timers
from models.guild.moods import MOODS, next_mood
from models.moment import HOUR, MINUTE

SPEAKING_INTERVAL = 15 * MINUTE
CONVERSATION_INTERVAL = 3 * MINUTE
MOOD_INTERVAL = HOUR


class Routines:
    def __init__(
        self,
        context: GuildContext,
        timers: Timers,
        outcomes: Outcomes,
        search: ReactionSearch,
        speaking: Speaking,
        forget_what_has_expired: Callable[[], None],
    ) -> None:
        self._context, self._timers, self._outcomes = context, timers, outcomes
        self._search, self._speaking = search, speaking
        self._forget_what_has_expired = forget_what_has_expired

    def on_settings(self) -> None:
        guild, timers = self._context.guild, self._timers
        reacts = any(mode.reacts for mode in guild.modes.values())
        reacting = guild.settings.reaction_interval_minutes * MINUTE if reacts else None
        speaking = SPEAKING_INTERVAL if any(mode.talks for mode in guild.modes.values()) else None
        timers.keep("autonomous_reaction", reacting, self._search.on_timer)
        timers.keep("autonomous_speaking", speaking, self._speaking.on_speaking_timer)
        timers.keep("mood_rotation", MOOD_INTERVAL, self._pass_the_hour)

    def on_message(self, channel_id: int) -> None:
        if self._speaking.is_lively(channel_id):
            self._timers.keep("conversation_check", CONVERSATION_INTERVAL, self._check_talk)

    def _check_talk(self) -> None:
        if not self._speaking.on_conversation_timer():
            self._timers.keep("conversation_check", None, self._check_talk)

    def _pass_the_hour(self) -> None:
        context, guild, now = self._context, self._context.guild, self._context.clock.now()
        self._forget_what_has_expired()
        if guild.settings.rotate_moods and not 0 < guild.state.mood_held_until - now <= HOUR:
            guild.state.mood = next_mood(MOODS[guild.state.mood], context.rng).name
            self._outcomes.publish(MoodChanged(guild.state.mood))
        context.save()
