"""What pydantic finds wrong with a field, in words that read well beside it."""

from pydantic_core import ErrorDetails

from app.engine.facts.phrases import Phrase, say

_KINDS = {
    "null": say("value_required"),
    "missing": say("value_required"),
    **dict.fromkeys(("int_type", "int_parsing", "int_from_float"), say("value_not_whole")),
    **dict.fromkeys(("float_type", "float_parsing", "finite_number"), say("value_not_a_number")),
    **dict.fromkeys(("bool_type", "bool_parsing"), say("value_not_a_flag")),
    **dict.fromkeys(("enum", "literal_error"), say("value_not_offered")),
    "string_type": say("value_not_text"),
}


def for_people(error: ErrorDetails) -> Phrase:
    kind, context = error["type"], error.get("ctx", {})
    if words := context.get("words"):
        return Phrase(words, words)
    if kind in ("invalid", "value_error"):
        # From a game that words it only once.
        sentence = error["msg"].removeprefix("Value error, ").rstrip(".") + "."
        return Phrase(sentence, sentence)
    limit = next((context[key] for key in ("ge", "le", "gt", "lt", "min_length", "max_length") if key in context), None)
    if isinstance(limit, int | float):
        return _past_a_limit(kind, int(limit) if limit == int(limit) else limit)
    return _KINDS.get(kind) or say("value_unusable")


def _past_a_limit(kind: str, limit: float) -> Phrase:
    return {
        "greater_than_equal": say("value_at_least", limit=limit),
        "less_than_equal": say("value_at_most", limit=limit),
        "greater_than": say("value_above", limit=limit),
        "less_than": say("value_below", limit=limit),
        "string_too_short": say("value_required") if limit == 1 else say("text_at_least", limit=limit),
        "string_too_long": say("text_at_most", limit=limit),
        "too_short": say("list_at_least", limit=limit),
        "too_long": say("list_at_most", limit=limit),
    }.get(kind) or say("value_unusable")
