"""Lore through the API and in Chromium, with the real reader."""

from playwright.sync_api import expect

from tests.adapters.panel.browser import open_view

MARKUP = "<img src=x onerror=alert(1)> {a/b}?"
FAQ = b"# FAQ\nHow can I support the server?\nHosting is paid for through our Ko-fi page.\n"


def test_lore_is_recalled_by_meaning_through_the_api(api, guild):
    path = f"{guild.path}/lore"
    assert api.send("PUT", f"{path}/faq.md", FAQ + b"\n# Pets\nNo dogs.").status == 200
    listing = api.until(path, lambda answer: answer["to_embed"] == 0)
    assert [(each["name"], each["passages"]) for each in listing["sources"]] == [("faq.md", 2)]
    asked = {"text": "where do I donate?"}
    assert "Ko-fi" in api.send("POST", f"{path}-trial", asked).json["passages"][0]
    assert api.send("POST", path, {"name": "faq.md", "text": "Hm."}).status == 409
    assert api.send("POST", path, {"name": "Empty", "text": " "}).status == 400
    assert api.send("PUT", f"{path}/faq.md", b"\xff").status == 400
    assert api.get(f"{path}/FAQ.md")["text"].startswith("# FAQ")
    assert api.send("DELETE", f"{path}/faq.md").status == 200
    assert api.send("GET", f"{path}/faq.md").status == 404


def test_lore_is_typed_edited_uploaded_tried_and_removed_in_the_panel(page, guild):
    open_view(page, "Lore", guild)
    page.get_by_label("Name", exact=True).fill(MARKUP)
    page.get_by_label("Text", exact=True).fill("Tea is at five.")
    page.get_by_role("button", name="Save entry").click()
    page.get_by_role("button", name=f"Edit {MARKUP}").click()
    expect(page.get_by_label("Text", exact=True)).to_have_value("Tea is at five.")
    page.get_by_label("Text", exact=True).fill("Tea is at six.")
    page.get_by_label("Keys").fill("kettle")
    page.get_by_role("button", name="Save entry").click()
    expect(page.get_by_text("Replaced the entry")).to_be_visible()
    page.get_by_label("Question").fill("kettle")
    page.keyboard.press("Enter")
    expect(page.get_by_text(f"{MARKUP} Tea is at six.")).to_be_visible()
    file = {"name": "faq.md", "mimeType": "text/markdown", "buffer": FAQ}
    page.get_by_label("Lore file").set_input_files(file)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download faq.md").click()
    assert download.value.path().read_bytes() == FAQ.strip()
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Remove faq.md").click()
    expect(page.get_by_role("button", name="Download faq.md")).to_have_count(0)
