"""The control panel and the HTTP API, on one aiohttp server."""
