"""Buttons, menus and forms: Discord's limits on them, and what a client sends back."""

from tests.standin.errors import check_form
from tests.standin.permissions import permissions_of

ROW, BUTTON, TEXT_MENU, TEXT_INPUT, CHANNEL_MENU, LABEL = 1, 2, 3, 4, 8, 18


def _check_length(node, key, longest, required=False):
    length = len(node.get(key) or "")
    check_form(required <= length <= longest, f"{key} must be {longest} or fewer in length")


def _check_menu(menu):
    _check_length(menu, "placeholder", 150)
    most = menu.get("max_values", 1)
    check_form(0 <= menu.get("min_values", 1) <= most <= 25, "at most 25 values")
    check_form(len(menu.get("default_values") or ()) <= most, "more defaults than values")
    if menu["type"] == TEXT_MENU:
        values = [option["value"] for option in menu["options"]]
        check_form(1 <= most <= len(values) <= 25, "a menu has 1 to 25 options")
        check_form(len(set(values)) == len(values), "an option's value is used twice")
        for option in menu["options"]:
            _check_length(option, "label", 100, required=True)
            _check_length(option, "value", 100, required=True)
            _check_length(option, "description", 100)


def controls_of(body):
    rows = body.get("components") or ()
    return [each for row in rows for each in row.get("components") or [row["component"]]]


def check_components(body):
    rows = body.get("components") or ()
    check_form(len(rows) <= 5, "at most 5 rows")
    for row in rows:
        kinds = [each["type"] for each in row["components"]]
        fits = len(kinds) == 1 or (set(kinds) == {BUTTON} and len(kinds) <= 5)
        check_form(fits, "a row holds 1 to 5 buttons, or one menu")
    controls = [each for each in controls_of(body) if "url" not in each]
    ids = {each["custom_id"] for each in controls}
    check_form(len(ids) == len(controls), "a custom_id is used twice")
    for control in controls:
        _check_length(control, "custom_id", 100, required=True)
        if control["type"] == BUTTON:
            _check_length(control, "label", 80, required=not control.get("emoji"))
        else:
            _check_menu(control)


def check_modal(form):
    _check_length(form, "title", 45, required=True)
    _check_length(form, "custom_id", 100, required=True)
    check_form(1 <= len(form["components"]) <= 5, "a form has 1 to 5 fields")
    for node in (*form["components"], *controls_of(form)):
        _check_length(node, "label", 45)
        _check_length(node, "description", 100)
        _check_length(node, "placeholder", 100)
        _check_length(node, "value", node.get("max_length") or 4000)


def find(body, key, words):
    """The enabled control whose label or placeholder holds those words."""
    shown = [each for each in controls_of(body) if key in each and not each.get("disabled")]
    found = next((each for each in shown if words in each[key]), None)
    assert found, f"No {words!r} among {[each[key] for each in shown]}"
    return found


def click_data(control):
    return {"custom_id": control["custom_id"], "component_type": control["type"]}


def choice_data(menu, member, picks):
    """`picks` are channels, or words from the labels of options."""
    assert menu.get("min_values", 1) <= len(picks) <= menu.get("max_values", 1)
    if menu["type"] == TEXT_MENU:
        options = {"components": [{"components": menu["options"]}]}
        return click_data(menu) | {"values": [find(options, "label", p)["value"] for p in picks]}
    assert all(each.kind in (menu.get("channel_types") or [each.kind]) for each in picks)
    channels = {
        str(each.id): each.payload() | {"permissions": str(permissions_of(member, each))}
        for each in picks
    }
    return click_data(menu) | {"values": list(channels), "resolved": {"channels": channels}}


def submission_data(form, texts):
    rows = []
    for row, field, text in zip(form["components"], controls_of(form), texts, strict=True):
        assert text or not field.get("required", True), "The field is required"
        assert len(text) <= (field.get("max_length") or 4000), "The text does not fit the field"
        filled = {"type": TEXT_INPUT, "custom_id": field["custom_id"], "value": text}
        inner = {"component": filled} if row["type"] == LABEL else {"components": [filled]}
        rows.append({"type": row["type"], **inner})
    return {"custom_id": form["custom_id"], "components": rows}
