from typing import Annotated, Self

from pydantic import Field, model_validator

from app.engine.facts.fact import Fact
from app.engine.facts.phrases import Phrase, say
from app.engine.model.fields import Flag, Line, Model, Name, Word, invalid
from app.engine.model.metadata import Metadata, MetadataEdit, merged_metadata
from app.engine.model.views import Role
from app.engine.rolls.run import Run
from app.engine.state.entities import Campaign, Member, default_house_rules
from app.engine.state.ruleset import built_in


class NewCampaign(Model):
    name: Name
    game: Name
    """An id from `GET /v1/games`."""
    gm_name: Name = "GM"
    """The name of the first member, whose token comes back."""
    external_id: Line | None = None
    """Your own id for it, which every member sees. A service that sends one again gets the same campaign."""
    metadata: Metadata | None = None
    """Your own data, which every member sees."""


class OptionalCampaignField(Word):
    EXTERNAL_ID = "external_id"
    METADATA = "metadata"


class CampaignEdit(Model):
    name: Name | None = None
    archived: Flag | None = None
    """An archived campaign can be read, exported, unarchived and deleted, and access to it can be revoked."""
    external_id: Line | None = None
    metadata: MetadataEdit | None = None
    """Merged by key. An empty value removes its key."""
    clear: Annotated[list[OptionalCampaignField], Field(max_length=10)] | None = None
    """Fields to unset."""

    example = {"name": "The Longer Night"}

    @model_validator(mode="after")
    def _check_clear(self) -> Self:
        if OptionalCampaignField.EXTERNAL_ID in (self.clear or ()) and self.external_id:
            raise invalid("clear", "A field cannot be both set and cleared", say("set_and_cleared"))
        return self


class CampaignOpened(Fact):
    gm: str
    campaign: str
    game: str


class CampaignEdited(Fact):
    gm: Member
    fields: list[Phrase]


class CampaignArchived(Fact):
    gm: Member


class CampaignUnarchived(Fact):
    gm: Member


@built_in("POST /v1/campaigns", who="anyone", of_game=False, creates="campaign")
def create_campaign(run: Run, request: NewCampaign) -> None:
    """Create a campaign

    Answers with the GM's token, which is shown only this once.
    """
    rules = run.rules
    given = request.model_dump(include={"name", "external_id", "metadata"})
    run.campaigns[""] = Campaign(id=run.moment.campaign, game=rules.id, **given)
    run.members[run.moment.by] = Member(id=run.moment.by, name=request.gm_name, role=Role.GM)
    run.house_rule_sets[""] = rules.house_rules(**default_house_rules(rules.house_rules, run.revision))
    run.tables[""] = rules.table()
    run.table.follow_house_rules(run.house_rules)
    run.record(CampaignOpened(request.gm_name, request.name, rules.name))


@built_in("PATCH", who="gm", of_game=False)
def edit_campaign(run: Run, request: CampaignEdit) -> None:
    """Edit or archive the campaign"""
    campaign = run.campaigns[""]
    changes = request.doc()
    cleared = changes.pop("clear", ())
    for field in cleared:
        setattr(campaign, field, None)
    campaign.name = request.name or campaign.name
    campaign.external_id = request.external_id or campaign.external_id
    campaign.metadata = merged_metadata(campaign.metadata, request.metadata)
    fields = [run.in_words("field", field) for field in dict.fromkeys((*changes, *cleared)) if field != "archived"]
    toggles = request.archived not in (None, bool(campaign.archived))
    if fields or not toggles:
        run.record(CampaignEdited(run.caller, fields))
    if toggles:
        campaign.archived = request.archived or None
        run.record((CampaignArchived if request.archived else CampaignUnarchived)(run.caller))
