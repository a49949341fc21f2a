"""Discord's media hosts: files behind signed links, which expire."""

import itertools

from aiohttp import web


class Media:
    def __init__(self, standin):
        self._standin, self._ids = standin, itertools.count(1)
        self._files, self._signature = {}, 0
        self.requests = []  # each one's file id and headers

    def add_to(self, router):
        router.add_get("/media/{id}", self._serve)

    def link(self, file):
        """`file` is bytes, or an aiohttp handler that misbehaves."""
        id = str(next(self._ids))
        self._files[id] = file
        return f"http://{self._standin.origin}/media/{id}?hm={self._signature}"

    def attachment(self, file, name="photo.png", content_type="image/png"):
        """An entry for Channel.post(attachments=[...])."""
        url = self.link(file)
        fields = {"id": str(len(self._files)), "filename": name, "content_type": content_type}
        return fields | {"size": 1, "url": url, "proxy_url": url}

    def gif_preview(self, file, page="https://gifs.example/view/1"):
        """An embed, as Discord adds one to a link."""
        thumbnail = {"url": "https://gifs.example/1.png", "proxy_url": self.link(file)}
        return {"type": "gifv", "url": page, "thumbnail": thumbnail}

    def expire_links(self, *renewed):
        """The `renewed` attachments get new links, which whoever fetches their message sees."""
        self._signature += 1
        for each in renewed:
            each["url"] = f"{each['url'].partition('?')[0]}?hm={self._signature}"

    async def _serve(self, request):
        self.requests.append((request.match_info["id"], dict(request.headers)))
        file = self._files.get(request.match_info["id"])
        if file is None or request.query.get("hm") != str(self._signature):
            return web.Response(status=404, text="This content is no longer available.")
        return web.Response(body=file) if isinstance(file, bytes) else await file(request)
