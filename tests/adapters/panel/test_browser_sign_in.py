"""Signing in and out, in a browser."""

from playwright.sync_api import expect

from tests.adapters.panel.browser import open_view


def sign_out(page):
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()


def paste(page, text):
    page.get_by_label("panel token").fill(text)
    page.keyboard.press("Enter")


def expect_view(page, api, view):
    expect(page.get_by_role("heading", level=1)).to_have_text(view)
    assert page.url.startswith(f"{api.url}#/{view.lower()}")


def test_a_token_or_a_whole_link_signs_in_where_you_meant_to_go(page, api):
    expect(page.get_by_role("link", name="Tea room")).to_be_visible()
    assert page.url == api.url
    sign_out(page)
    page.goto(f"{api.url}#/feeds")
    paste(page, "not it")
    expect(page.get_by_role("alert")).to_contain_text("not the current token")
    paste(page, api.token)
    expect_view(page, api, "Feeds")
    sign_out(page)
    paste(page, f" <{api.link}#/host> ")
    expect_view(page, api, "Host")


def test_links_on_another_sites_page_sign_in_and_stay_signed_in(page, api):
    sign_out(page)
    for link, view in ((f"{api.link}#/persona", "Persona"), (f"{api.url}#/host", "Host")):
        page.goto("about:blank")
        page.set_content(f'<a href="{link}">the panel</a>')
        page.get_by_role("link").click()
        expect_view(page, api, view)


def test_signing_out_ends_that_session_and_no_other(page, api):
    def status(cookie):
        return api.send("GET", "/api/guilds", headers={"Cookie": cookie}, signed=False).status

    open_view(page, "Host")
    (own,) = ("{name}={value}".format(**cookie) for cookie in page.context.cookies())
    link = api.send("GET", f"/?token={api.token}", signed=False)
    other = link.headers["Set-Cookie"].partition(";")[0]
    assert (status(own), status(other)) == (200, 200)
    sign_out(page)
    assert (status(own), status(other)) == (401, 200)
