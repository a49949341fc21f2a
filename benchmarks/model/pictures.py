"""From a picture to its reaction, and what pictures cost text reactions and replies.

Alone: python -m benchmarks.model --only pictures
"""

import base64
import time
from statistics import median, quantiles

from llama_cpp import Llama
from llama_cpp.llama_chat_format import MTMDChatHandler

from adapters.llm.files.vision_files import fetch_vision
from benchmarks.model.baseline import THREADS
from benchmarks.model.gateway import GAP_SECONDS, MESSAGES
from benchmarks.model.live_bot import live_bot
from benchmarks.model.messages import seconds
from models.pictures.descriptions import BRIEFLY
from tests.drawings import cat, saved

ROUNDS = 5
_CAPTION_TOKENS = 8  # about as many as the bot's own caption has
_PICTURES_WAITING = 3
_SETTINGS = "reaction_probability = 1\nreplies_per_minute = 60\npictures = true"


class BareVision:
    """One llama-cpp-python chat completion for each picture, with the same one-tile projector."""

    def __init__(self):
        model, projector, _ = fetch_vision("vision", None)
        self._llama = Llama(
            str(model),
            chat_handler=MTMDChatHandler(str(projector), verbose=False),
            n_ctx=4096,
            n_threads=THREADS,
            n_threads_batch=THREADS,
            flash_attn=True,
            verbose=False,
        )

    def describe(self, photo):
        url = f"data:image/jpeg;base64,{base64.b64encode(photo).decode()}"
        content = [
            {"type": "image_url", "image_url": {"url": url}},
            {"type": "text", "text": BRIEFLY.request},
        ]
        self._llama.create_chat_completion(
            [{"role": "user", "content": content}], max_tokens=_CAPTION_TOKENS, temperature=0
        )


def measure(path, baseline, messages):
    bare, photo = BareVision(), saved(cat().resize((2048, 1536)), "JPEG")
    with live_bot(path, 2, _SETTINGS) as ((calm, gallery), rest):
        discord, posted = calm.discord, []

        def post_photo():
            attachment = discord.media.attachment(photo)
            posted.append(
                gallery.guild.general.post(next(gallery.members), attachments=[attachment])
            )
            return posted[-1]

        def reaction_seconds(post, *arguments):
            began = time.monotonic()
            return discord.reactions.wait(message_id=post(*arguments).id, timeout=120).at - began

        def keep_posting_photos():
            waiting = [each for each in posted if not discord.reactions.where(message_id=each.id)]
            for _ in range(_PICTURES_WAITING - len(waiting)):
                post_photo()

        def text_p95(before_each):
            times = []
            for text in messages[:MESSAGES]:
                before_each()
                time.sleep(GAP_SECONDS)
                times.append(reaction_seconds(calm.say, text))
            return quantiles(times, n=20)[-1]

        def reply_seconds_per_character(before_each):
            texts, times = [], []
            for _ in range(ROUNDS):
                before_each()
                time.sleep(GAP_SECONDS)
                text, took = calm.ask(f"write a poem about the number {len(calm.lines)}")
                texts.append(text)
                times.append(took)
            return sum(times) / len("".join(texts))

        bare.describe(photo)
        reaction_seconds(post_photo)
        rest()
        # The sides take turns, so that a drift in the machine's speed touches both alike.
        pairs = [
            (seconds(bare.describe, photo), reaction_seconds(post_photo)) for _ in range(ROUNDS)
        ]
        texts = [text_p95(each) for each in (lambda: None, keep_posting_photos)]
        discord.reactions.wait(message_id=posted[-1].id, timeout=120)
        calm.ask("hello")
        replies = [
            reply_seconds_per_character(each) for each in (lambda: None, keep_posting_photos)
        ]
    yield (
        "A picture to its reaction, against bare llama.cpp",
        *map(median, zip(*pairs, strict=True)),
    )
    yield "A text reaction beside pictures, p95, against its time alone", *texts
    yield "Each character of a reply beside pictures, against its time alone", *replies
