from typing import Annotated, Any, Self

from pydantic import ConfigDict, Field, model_validator
from pydantic_core import PydanticCustomError

from app.engine.decisions.questions import settle
from app.engine.facts.phrases import label_of, say
from app.engine.model.fields import Amount, Faces, Line, Model, Name, distinct, invalid
from app.engine.model.references import CharacterId, ItemName
from app.engine.model.refusals import Forbidden
from app.engine.rolls.choosing import audience_of, character_of, waits_for
from app.engine.rolls.run import Run
from app.engine.state.pending import ACCEPT, Choice
from app.engine.state.records import GM
from app.engine.state.ruleset import built_in
from app.engine.state.story import Told


class Answer(Model):
    """The choice of an option. Its `needs` and `accepts` name the other fields to send."""

    model_config = ConfigDict(serialize_by_alias=True)

    option: Name | None = None
    """Send this, unless the decision has `min_choices`."""
    options: Annotated[list[Name], Field(max_length=100)] | None = None
    """For a decision that takes several at once."""
    dice: Faces | None = None
    """Faces of physical dice, by purpose."""
    character: CharacterId | None = None
    item: ItemName | None = None
    amount: Amount | None = None
    text: Line | None = None
    # Under another name here, since every model has a `judgments` of its own.
    judged: Annotated[dict[Name, Any], Field(max_length=50)] | None = Field(default=None, alias="judgments")
    """For a `judgment`: fields of the roll that the GM sets, such as `{"difficulty": -1}`."""

    example = {"option": ACCEPT}

    @model_validator(mode="after")
    def _check_options(self) -> Self:
        if self.option is None and self.options is None:
            raise PydanticCustomError("missing", "Field required", {"field": "option"})
        if self.option is not None and self.options is not None:
            raise invalid(
                "options", "Send `option` or `options`, not both", say("not_with", other=label_of("field", "option"))
            )
        distinct(self.judged or (), "judgments")
        return self

    def choice(self) -> Choice:
        details = self.character, self.item, self.amount, self.text, self.judged
        return Choice(self.option or "", self.options or (), *details)


@built_in("POST decisions/{decision_id}", of_game=False)
def answer_decision(run: Run, answer: Answer) -> None:
    """Answer a decision

    The server takes the option's costs and carries on. The GM may answer for anyone, and the log says so.
    """
    decision = run.decisions[run.subject]
    character, answerer = character_of(run, decision), waits_for(run, decision)
    if not run.caller.is_gm and run.caller.id != (character.owner if character else decision.member):
        raise Forbidden(say("not_your_decision"), code="not_your_decision")
    told = len(run.story.told)
    audience = audience_of(run, decision)
    settle(run, decision, answer.choice())
    if answerer not in (GM, run.caller.id):
        note = say("answers_for", gm=run.caller, member=run.members[answerer])
        run.story.told.insert(told, Told(audience, note))
