"""The ways a request is turned down. A refusal changes nothing and draws no die."""

from collections.abc import Mapping, Sequence
from typing import ClassVar, NamedTuple

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from app.engine.facts.phrases import Phrase, Text, label_of, phrase_of, say
from app.engine.model.findings import for_people
from app.text.catalog import ENGLISH
from app.text.translator import MissingWords, Wording, core_wording

MAX_FAULTS = 20


class Fault(NamedTuple):
    field: str
    message: str


class Refusal(Exception):
    status: ClassVar[int]
    code: str
    # Further members of its problem response.
    extras: Mapping[str, object] = {}

    # Whose catalogs word it, in which languages if it can, and whether the reader is the GM.
    wording: Wording | None = None
    languages: Sequence[str] = ()
    for_gm = False
    # The part of the request that its fields belong to, as one of `Several`.
    within = ""
    # If not, the reader gets what `as_told` makes of it.
    is_explained = True

    def __init__(self, detail: Text, *, code: str | None = None, field: str | None = None) -> None:
        super().__init__()
        self.text = phrase_of(detail)
        self.code = code or self.code
        self.field = field

    def __str__(self) -> str:
        return self.detail

    @property
    def detail(self) -> str:
        return self._worded(self.text)[0]

    @property
    def language(self) -> str:
        """Of `detail`."""
        return self._worded(self.text)[1]

    @property
    def faults(self) -> Sequence[Fault]:
        return [Fault(self.field, self.detail)] if self.field else []

    @property
    def texts(self) -> Sequence[str]:
        """For people, each of the `faults` of a malformed request."""
        return []

    def _worded(self, phrase: Phrase) -> tuple[str, str]:
        words, wording = phrase.full if self.for_gm else phrase.shown, self.wording or core_wording()
        if not isinstance(words, dict):
            return wording.english.text(words or ""), ENGLISH
        translator = wording.translator(self.languages)
        try:
            return translator.text(words), translator.language
        except MissingWords:
            return wording.english.text(words), ENGLISH


class Unauthenticated(Refusal):
    """The bearer token is missing, unknown or revoked."""

    status = 401
    code = "unauthenticated"


class Forbidden(Refusal):
    """The caller sees this but may not do it."""

    status = 403

    def __init__(self, detail: Text, *, code: str, field: str | None = None) -> None:
        super().__init__(detail, code=code, field=field)


class NotFound(Refusal):
    """It does not exist, or the caller may not see it."""

    status = 404
    code = "not_found"


class Illegal(Refusal):
    """The rules refuse it now. `code` names the rule and `detail` says why."""

    status = 409

    def __init__(self, code: str, detail: Text, *, field: str | None = None) -> None:
        super().__init__(detail, code=code, field=field)


class InTheWay(Illegal):
    def __init__(self, summaries: Mapping[int, Text], detail: Text | None = None, field: str = "seq") -> None:
        self._listed_under = field
        self.entries = list(summaries)
        self.extras = {"entries": self.entries}
        self._listed = [say("entry_in_the_way", seq=seq, summary=summaries[seq]) for seq in self.entries[:MAX_FAULTS]]
        super().__init__("changed_since", detail or say("entries_in_the_way", entries=self.entries))

    @property
    def faults(self) -> Sequence[Fault]:
        return [Fault(self._listed_under, self._worded(entry)[0]) for entry in self._listed]


class Stale(Refusal):
    """`If-Match` names a version that is no longer the current one."""

    status = 412
    code = "stale_version"


class Malformed(Refusal):
    """The request is malformed. `errors` names each field."""

    status = 422
    code = "invalid_request"

    def __init__(self, field: str, detail: Text, *, code: str | None = None) -> None:
        super().__init__(detail, code=code, field=field)

    @property
    def texts(self) -> Sequence[str]:
        return [message for _, message in self.faults]


class UnknownName(Malformed):
    code = "unknown_name"

    def __init__(self, field: str, detail: Text, known: Sequence[str]) -> None:
        super().__init__(field, detail)
        self.extras = {"known": [str(name) for name in known]}


class TooMany(Refusal):
    """A rate or stream limit has been reached. `Retry-After` says when to try again."""

    status = 429
    code = "rate_limited"

    def __init__(self, detail: Text, retry_after: int, *, code: str | None = None) -> None:
        super().__init__(detail, code=code)
        self.retry_after = retry_after


class Invalid(Malformed):
    """Pydantic's findings, without the input that it would echo."""

    def __init__(self, errors: ValidationError | Sequence[ErrorDetails]) -> None:
        found = errors.errors(include_url=False) if isinstance(errors, ValidationError) else errors
        self._faults = [_fault(error) for error in found[:MAX_FAULTS]]
        self._texts = [for_people(error) for error in found[:MAX_FAULTS]]
        super().__init__(self._faults[0].field, _listed(self._faults, self._texts))

    @property
    def faults(self) -> Sequence[Fault]:
        return self._faults

    @property
    def texts(self) -> Sequence[str]:
        english = (self.wording or core_wording()).english
        texts = []
        for text, fault in zip(self._texts, self._faults, strict=True):
            # Outside a game's routes, no catalog words what its validators say.
            is_known = not isinstance(text.full, dict) or english.knows(text.full["key"])
            texts.append(self._worded(text)[0] if is_known else f"{fault.message}.")
        return texts

    @property
    def detail(self) -> str:
        return self._worded(_listed(self._faults, self.texts))[0]


class Several(Refusal):
    """The refusals of several parts of one request. The first gives the status and the code."""

    def __init__(self, refusals: Sequence[Refusal]) -> None:
        first, self._refusals = refusals[0], refusals
        super().__init__(first.text, code=first.code, field=first.within)
        self.status = first.status  # type: ignore[misc]

    @property
    def detail(self) -> str:
        return self._worded(_listed(self.faults, self.texts))[0]

    @property
    def texts(self) -> Sequence[str]:
        texts = (refusal.texts or [m for _, m in refusal.faults] or [refusal.detail] for refusal in self._for_reader())
        return [text for of_one in texts for text in of_one][:MAX_FAULTS]

    def _for_reader(self) -> Sequence[Refusal]:
        for refusal in self._refusals:
            refusal.wording, refusal.languages, refusal.for_gm = self.wording, self.languages, self.for_gm
        return self._refusals

    @property
    def faults(self) -> Sequence[Fault]:
        found = []
        for refusal in self._for_reader():
            for field, message in refusal.faults or [Fault("body", refusal.detail)]:
                found.append(Fault(refusal.within if field == "body" else f"{refusal.within}.{field}", message))
        return found[:MAX_FAULTS]


def _listed(faults: Sequence[Fault], texts: Sequence[Text]) -> Phrase:
    each = [say("fault", place=_place(fault.field), text=text) for fault, text in zip(faults, texts, strict=True)]
    return say("faults", faults=each)


def _place(path: str) -> list[Text]:
    """Its fields by their labels, and an item of a list by its number from 1."""
    steps: list[Text] = []
    for step in path.split(".") if path != "body" else ():
        if steps and step.isascii() and step.isdigit():
            steps[-1] = say("numbered", what=steps[-1], number=int(step) + 1)
        else:
            steps.append(label_of("field", step))
    return steps


def _fault(error: ErrorDetails) -> Fault:
    path = [str(step)[:100] for step in error["loc"] if step != "[key]"]
    if named := error.get("ctx", {}).get("field"):
        path.append(str(named)[:100])
    return Fault(".".join(path) or "body", error["msg"].removeprefix("Value error, "))
