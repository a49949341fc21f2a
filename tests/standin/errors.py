"""Discord's error answers."""

ERRORS = {
    10003: (404, "Unknown Channel"),
    10004: (404, "Unknown Guild"),
    10007: (404, "Unknown Member"),
    10008: (404, "Unknown Message"),
    10014: (400, "Unknown Emoji"),
    10015: (404, "Unknown Webhook"),
    10062: (404, "Unknown interaction"),
    30010: (400, "Maximum number of reactions reached (20)"),
    30032: (400, "Maximum number of application commands reached (100)"),
    40058: (400, "Cannot send a message in a forum channel"),
    40060: (400, "Interaction has already been acknowledged."),
    50001: (403, "Missing Access"),
    50006: (400, "Cannot send an empty message"),
    50013: (403, "Missing Permissions"),
    50027: (401, "Invalid Webhook Token"),
    50035: (400, "Invalid Form Body"),
    50083: (400, "Thread is archived"),
    90001: (403, "Reaction blocked"),
    160002: (403, "Cannot reply without permission to read message history"),
    160005: (403, "Thread is locked"),
    200000: (400, "Message was blocked by automatic moderation"),
}


class ApiError(Exception):
    def __init__(self, code, detail="", *, status=None):
        usual_status, text = ERRORS.get(code, (400, "Error"))
        self.status = status or usual_status
        self.body = {"code": code, "message": f"{text}: {detail}" if detail else text}
        self.headers = {}


class RateLimitError(ApiError):
    def __init__(self, retry_after, scope):
        super().__init__(0, status=429)
        self.body = {
            "message": "You are being rate limited.",
            "retry_after": retry_after,
            "global": scope == "global",
        }
        # Without Via, clients take a 429 for a ban at the edge and do not retry.
        self.headers = {"Via": "1.1 google", "X-RateLimit-Scope": scope}


def check_form(valid, detail):
    if not valid:
        raise ApiError(50035, detail)
