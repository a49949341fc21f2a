"""Headless Chromium, as found on PATH."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]

expect.set_options(timeout=30_000)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=_FLAGS)
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def signed_in(browser, api):
    """A script error, a breach of the policy or a request elsewhere fails the test."""
    with browser.new_context() as context:
        page, faults = context.new_page(), []
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda sent: sent.url.startswith(api.url) or faults.append(sent.url))
        page.goto(api.link)
        yield page
        assert faults == []


def open_view(page, view, guild=None):
    page.get_by_role("navigation", name="Views").get_by_role("link", name=view).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(view)
    if guild:
        page.get_by_label("Server", exact=True).select_option(str(guild.id))
    expect(page.locator("[inert]")).to_have_count(0)


@contextmanager
def answering(page, accept):
    """Expects one question from the page, and gives a list that then holds its words."""
    asked = []

    def answer(dialog):
        asked.append(dialog.message)
        dialog.accept() if accept else dialog.dismiss()

    page.once("dialog", answer)
    with page.expect_event("dialog"):
        yield asked
