"""From a gateway event to the reaction request: alone, and while a reply is being written."""

import time
from statistics import quantiles

from benchmarks.model.live_bot import live_bot

MESSAGES = 40
GAP_SECONDS = 0.25


def measure(path, baseline, messages):
    with live_bot(path, 2, "reaction_probability = 1\nreplies_per_minute = 60") as (rooms, rest):
        calm, busy = rooms
        discord, question = calm.discord, None

        def reaction_seconds(text, keep_busy):
            nonlocal question
            if keep_busy and (question is None or discord.sent.where(reply_to=question.id)):
                question = busy.say(f"write a poem about the number {len(busy.lines)}", True)
            time.sleep(GAP_SECONDS)
            began = time.monotonic()
            return discord.reactions.wait(message_id=calm.say(text).id).at - began

        calm.say("warming up")
        rest()
        alone, beside_reply = (
            quantiles([reaction_seconds(text, keep_busy) for text in messages[:MESSAGES]], n=20)[-1]
            for keep_busy in (False, True)
        )
    yield "A reaction during a reply, p95, against its time alone", alone, beside_reply
