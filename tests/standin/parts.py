"""What a message may hold beside its text, as keywords for Channel.post."""

import time

from tests.standin.world import iso

VOICE_MESSAGE = 1 << 13


def attachment(content_type, flags=0):
    file = {"id": "1", "filename": "upload", "size": 1, "url": "", "proxy_url": ""}
    return {"attachments": [file | {"content_type": content_type}], "flags": flags}


def poll(question, *answers):
    numbered = [{"answer_id": n, "poll_media": {"text": t}} for n, t in enumerate(answers, 1)]
    expiry = iso(time.time() + 3600)
    return {"poll": {"question": {"text": question}, "answers": numbered, "expiry": expiry}}


def forward(message):
    """Discord's copy does not say who wrote the message."""
    payload = message.payload(with_content=True)
    kept = "type", "content", "embeds", "attachments", "timestamp", "edited_timestamp", "flags"
    ids = {"channel_id": payload["channel_id"], "message_id": payload["id"]}
    return {
        "message_reference": {"type": 1, **ids},
        "message_snapshots": [{"message": {key: payload[key] for key in kept}}],
    }
