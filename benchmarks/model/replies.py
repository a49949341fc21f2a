"""From a mention to the posted reply, against one chat completion over the last 20 messages."""

import itertools
from statistics import mean

from benchmarks.model.live_bot import live_bot
from models.guild.moods import WAKING

SERVERS = 4
HISTORY = 20
ROUNDS = 2
QUESTIONS = (
    "what do you make of that?",
    "what's your favourite kind of music?",
    "should I learn guitar or piano first?",
    "I finally got it working today!",
    "what is the tallest mountain in Africa?",
    "do you ever get bored in here?",
    "any idea what I should cook tonight?",
    "I've had a really long day.",
    "which is better, cats or dogs?",
    "why is the sky blue?",
    "what would you do with a day off?",
)


def measure(path, baseline, messages):
    texts, questions, moods = iter(messages), itertools.cycle(QUESTIONS), itertools.cycle(WAKING)
    baseline.reply(["Ana: warming up"], "Hello")
    with live_bot(path, SERVERS, "reaction_probability = 0") as (rooms, wait_until_idle):

        def turn(room, unread, with_pause):
            mood = next(moods).name
            room.discord.slash(
                room.guild.owner, room.guild.general, "guildmate mood", mood=mood
            ).wait_answer()
            for text in itertools.islice(texts, unread):
                room.say(text)
            before = wait_until_idle() if with_pause else 0
            reply, seconds = room.ask(next(questions))
            idle = before + wait_until_idle()
            return baseline.reply(room.lines[-HISTORY - 1 : -1], reply), seconds, seconds + idle

        def means(unread, with_pause, rounds):
            turns = [turn(room, unread, with_pause) for _ in range(rounds) for room in rooms]
            return map(mean, zip(*turns, strict=True))

        theirs, ours, _ = means(HISTORY, with_pause=True, rounds=1)
        yield f"The first mention after {HISTORY} unread lines", theirs, ours
        theirs, ours, with_idle = means(2, with_pause=True, rounds=ROUNDS)
        yield "A mention in a running conversation", theirs, ours
        yield "The same, counting work done when idle", theirs, with_idle
        theirs, ours, _ = means(2, with_pause=False, rounds=ROUNDS)
        yield "The same, with its three lines posted at once", theirs, ours
