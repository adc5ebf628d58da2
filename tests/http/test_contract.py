"""The check that every answer in the tests goes through can fail."""

import httpx
import pytest
from jsonschema import ValidationError

from tests.support import contract


@pytest.mark.parametrize("body", [{}, {"status": 1}, {"status": "ok", "undeclared": True}])
def test_an_answer_that_differs_from_the_document_is_caught(body):
    request = httpx.Request("GET", "http://test/healthz")
    contract.check(httpx.Response(200, json={"status": "ok"}, request=request))
    with pytest.raises(ValidationError):
        contract.check(httpx.Response(200, json=body, request=request))
