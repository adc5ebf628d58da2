"""Holds every answer that a test receives against the OpenAPI document."""

import json
import re
from functools import cache

import jsonschema_rs
from jsonschema import Draft202012Validator

from app.main import create_app
from app.settings import Settings


def _closed(node):
    """So that a field which the document does not declare fails the test."""
    if isinstance(node, list):
        return [_closed(item) for item in node]
    if not isinstance(node, dict):
        return node
    closed = {key: _closed(value) for key, value in node.items()}
    return {"additionalProperties": False} | closed if node.get("type") == "object" and "properties" in node else closed


@cache
def document():
    return create_app(Settings.model_construct(extra_games=["tests.third_game"])).openapi()


@cache
def _routes():
    paths = sorted(document()["paths"], key=lambda path: path.count("{"))
    return [(re.compile(re.sub(r"\{\w+\}", "[^/]+", path)), path) for path in paths]


@cache
def _components():
    return _closed(document()["components"])


@cache
def _validator(kind, schema):
    return kind(json.loads(schema) | {"components": _components()})


def _validate(schema, answer):
    # The one in Rust is far quicker. The other says more about a failure.
    if not _validator(jsonschema_rs.Draft202012Validator, schema).is_valid(answer):
        _validator(Draft202012Validator, schema).validate(answer)


def check(response):
    method, path = response.request.method.lower(), response.request.url.path
    paths = document()["paths"]
    template = next((t for pattern, t in _routes() if pattern.fullmatch(path) and method in paths[t]), None)
    assert template, f"{method} {path} is not in the document"
    declared = paths[template][method]["responses"].get(str(response.status_code))
    assert declared, f"{method} {template} does not declare {response.status_code}: {response.text}"
    if "$ref" in declared:
        declared = document()["components"]["responses"][declared["$ref"].rpartition("/")[2]]
    if "content" not in declared:
        assert not response.content
        return
    media = response.headers["content-type"].partition(";")[0]
    schema = declared["content"][media]["schema"]
    if media in ("application/json", "application/problem+json"):
        _validate(json.dumps(schema), response.json())
