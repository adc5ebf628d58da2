"""The ways in which a new OpenAPI document would break a program written against an old one."""

import re

_FLOORS = ("minimum", "minLength", "minItems", "minProperties")
_CEILINGS = ("maximum", "maxLength", "maxItems", "maxProperties")
_NESTED = ("items", "additionalProperties", "propertyNames")
_ALIKE = ("$ref", "type", "format")
_HARMLESS = ("description", "x-refers-to", "x-among")
_UNDERSTOOD = {*_FLOORS, *_CEILINGS, *_NESTED, *_ALIKE, *_HARMLESS, "properties", "required", "enum"}


def breaks(old, new):
    return sorted(set(_Comparison(old, new).run()))


class _Comparison:
    def __init__(self, old, new):
        self.old, self.new, self.compared = old, new, set()

    def run(self):
        for path, operations in self.old["paths"].items():
            for method, was in operations.items():
                at = f"{method.upper()} {path}"
                if now := self.new["paths"].get(path, {}).get(method):
                    yield from self.request(was, now, at)
                    yield from self.responses(was, now, at)
                else:
                    yield f"{at} is gone"

    def request(self, was, now, at):
        # Generated clients take their modules' and functions' names from the first two.
        for key in ("operationId", "tags", "security"):
            if was.get(key) != now.get(key):
                yield f"{at} has another {key}"
        parameters = (_as_object(operation.get("parameters", ())) for operation in (was, now))
        yield from self.schema(*parameters, at, sent=True)
        body, new_body = was.get("requestBody", {}), now.get("requestBody", {})
        if new_body.get("required") and not body.get("required"):
            yield f"{at} now needs a body"
        yield from self.content(body, new_body, f"{at} body", sent=True)

    def responses(self, was, now, at):
        for status, response in was["responses"].items():
            old, new = _resolved(self.old, response), _resolved(self.new, now["responses"].get(status, {}))
            yield from (f"{at} no longer sends {h}" for h in old.get("headers", ()) if h not in new.get("headers", ()))
            yield from self.content(old, new, f"{at} {status}", sent=False)

    def content(self, was, now, at, *, sent):
        for media_type, media in was.get("content", {}).items():
            if media_type in now.get("content", {}):
                yield from self.schema(media["schema"], now["content"][media_type]["schema"], at, sent=sent)
            else:
                yield f"{at} no longer has {media_type}"

    def schema(self, was, now, at, *, sent):
        """What a client sends may only widen, and what it receives may only gain fields."""
        if isinstance(was, bool) or isinstance(now, bool):
            if was != now and was is not False:
                yield f"{at} has changed"
            return
        for key in (*_ALIKE, *((was.keys() | now.keys()) - _UNDERSTOOD)):
            if was.get(key) != now.get(key):
                yield f"{at} has another {key}"
        if _default(was) not in (None, _default(now)):
            yield f"{at} has another default"
        if (ref := was.get("$ref")) and ref == now.get("$ref") and (ref, sent) not in self.compared:
            self.compared.add((ref, sent))
            yield from self.schema(_resolved(self.old, was), _resolved(self.new, now), ref.split("/")[-1], sent=sent)
        for name, field in was.get("properties", {}).items():
            if name in now.get("properties", {}):
                yield from self.schema(field, now["properties"][name], f"{at}.{name}", sent=sent)
            else:
                yield f"{at}.{name} is gone"
        for key in _NESTED:
            yield from self.schema(was.get(key, True), now.get(key, True), f"{at}[]", sent=sent)
        yield from _narrowed(was, now, at) if sent else _loosened(was, now, at)


def _narrowed(was, now, at):
    yield from (f"{at}.{name} is now required" for name in _required(now) - _required(was))
    for sign, keys in ((1, _FLOORS), (-1, _CEILINGS)):
        for key in keys:
            if key in now and (key not in was or sign * (now[key] - was[key]) > 0):
                yield f"{at} has a tighter {key}"
    if _has_fewer_values(now, than=was):
        yield f"{at} takes fewer values"


def _loosened(was, now, at):
    yield from (f"{at}.{name} may be absent" for name in _required(was) - _required(now))
    if _has_fewer_values(was, than=now):
        yield f"{at} can have new values"


def _required(schema):
    return set(schema.get("required", ()))


def _has_fewer_values(schema, than):
    return "enum" in schema and ("enum" not in than or not set(than["enum"]) <= set(schema["enum"]))


def _as_object(parameters):
    named = {f"{parameter['in']}:{parameter['name']}": parameter for parameter in parameters}
    required = [name for name, parameter in named.items() if parameter.get("required")]
    return {"properties": {name: parameter["schema"] for name, parameter in named.items()}, "required": required}


def _resolved(document, node):
    if "$ref" not in node:
        return node
    *_, kind, name = node["$ref"].split("/")
    return document["components"][kind][name]


def _default(schema):
    """The document gives those of a body in words."""
    said = re.search(r"Default: `(.*)`\.$", schema.get("description", ""))
    return said and said[1]
