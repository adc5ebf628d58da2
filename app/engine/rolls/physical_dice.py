"""Physical dice: the faces that came with a request."""

from collections.abc import Mapping, Sequence
from itertools import takewhile

from app.dice.expression import FATE_OFFSET
from app.engine.facts.phrases import Text, say, term
from app.engine.model.fields import name_key
from app.engine.model.refusals import Malformed
from app.engine.model.views import DiceNeeded


class PhysicalDice:
    def __init__(self, faces: Mapping[str, Sequence[int]] | None = None) -> None:
        self._left: dict[str, list[int]] = {}
        for purpose, given in (faces or {}).items():
            if name_key(purpose) in self._left:
                raise _wrong(purpose, say("purpose_twice", purpose=_named(purpose)))
            self._left[name_key(purpose)] = list(given)
        self.given = bool(self._left)
        self._used: dict[str, int] = {}
        self._secret: set[str] = set()
        # Whether the sender has been told how many dice go into the request's first throw.
        self.first_count_is_known = True
        # Set when an effect that the sender does not see bears on the roll. No face is then refused.
        self.is_lenient = False

    def keep_secret(self, purposes: Sequence[str]) -> None:
        """A refusal is not logged, so one that turned on how many of these are thrown would be a free look."""
        self._secret.update(purposes)

    @property
    def _forgiven(self) -> set[str]:
        """A throw whose count the sender has been told is held to it."""
        if self.is_lenient:
            return set(self._left)
        is_later = any(used for purpose, used in self._used.items() if purpose not in self._secret)
        return self._secret if is_later or not self.first_count_is_known else set()

    def take(self, need: DiceNeeded, *, exactly: bool) -> list[int]:
        """As many of the needed faces as are left. `exactly` is for a count the sender could know."""
        left = self._left.get(need.purpose, [])
        faces, purpose = left[: need.count], need.purpose
        if purpose in self._forgiven:
            faces = list(takewhile(lambda face: abs(face) <= 1 if need.fate else 1 <= face <= need.sides, faces))
        elif exactly and 0 < len(faces) < need.count:
            raise _wrong(purpose, say("wrong_count", needed=str(need), purpose=_named(purpose), given=len(faces)))
        if need.fate:
            if wrong := [shown for shown in faces if abs(shown) > 1]:
                raise _wrong(purpose, say("wrong_fate_face", face=wrong[0]))
            faces = [shown + FATE_OFFSET for shown in faces]
        for face in faces:
            if not 1 <= face <= need.sides:
                raise _wrong(purpose, say("wrong_face", sides=need.sides, face=face))
        del left[: need.count if len(faces) == need.count else None]
        self._used[need.purpose] = self._used.get(need.purpose, 0) + len(faces)
        return faces

    def require_at_least(self, purpose: str, count: int) -> None:
        """For a first throw that is taken in several parts. Sending no faces at all is allowed."""
        if 0 < (given := len(self._left.get(purpose, ()))) < count and not self.is_lenient:
            raise _wrong(purpose, say("wrong_count", needed=count, purpose=_named(purpose), given=given))

    @property
    def untouched(self) -> bool:
        return not any(self._used.values())

    def holds_a_later_stage(self) -> bool:
        return any(faces and not self._used.get(purpose) for purpose, faces in self._left.items())

    def require_empty(self, missing: DiceNeeded | None = None, *, not_for: Text | None = None) -> None:
        """No face is dropped, but for `keep_secret`, and none may wait behind a server die.

        `not_for` names whose the `missing` dice are, when the sender may not throw them.
        """
        for purpose, faces in self._left.items():
            if not faces or purpose in self._forgiven:
                continue
            if not_for:
                detail = say("not_yours_to_throw", character=not_for, count=len(faces), purpose=_named(purpose))
            elif used := self._used.get(purpose):
                detail = say("wrong_count", needed=used, purpose=_named(purpose), given=used + len(faces))
            elif missing and not self._forgiven:
                detail = say("faces_out_of_order", first=_named(missing.purpose), purpose=_named(purpose))
            else:
                thrown = [_named(used) for used in self._used if used not in self._forgiven]
                detail = say("no_such_dice", purpose=_named(purpose), thrown=thrown)
            raise _wrong(purpose, detail)


def _named(purpose: str) -> Text:
    return term("purpose", purpose)


def _wrong(purpose: str, detail: Text) -> Malformed:
    return Malformed(f"dice.{purpose}", detail, code="wrong_dice")
