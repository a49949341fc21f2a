import pytest
from pydantic import ValidationError

from adapters.llm.options import ModelOptions


@pytest.mark.parametrize("ending", ["", "/", "/v1", "/v1/", " \n"])
def test_a_server_address_is_taken_as_people_paste_it(ending):
    assert ModelOptions(model_url="HTTP://Box:8080" + ending).model_url == "http://box:8080"


@pytest.mark.parametrize("url", ["box:8080", "ftp://box", "http://me:secret@box", "http://box?k=1"])
def test_an_address_without_a_scheme_or_with_a_secret_is_refused(url):
    with pytest.raises(ValidationError, match="must"):
        ModelOptions(model_url=url)
