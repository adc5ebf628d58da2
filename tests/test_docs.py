"""The manuals against the code: error codes, settings and links."""

import ast
import re
from unittest.mock import Mock

import pytest

from app import sdk
from app.dice.errors import Reason
from app.sdk import testing
from app.settings import Settings
from tests.clients.tutorial import files_shown
from tests.support.server import ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def codes_in(tree):
    for node in ast.walk(tree):
        match node:
            case (
                ast.Call(ast.Name("Illegal"), [ast.Constant(code), *_])
                | ast.Call(ast.Name("problem"), [_, ast.Constant(code), *_])
                | ast.keyword("code", ast.Constant(code))
                | ast.Assign([ast.Name("code")], ast.Constant(code))
            ):
                yield code


def test_the_manual_lists_exactly_the_error_codes_that_exist():
    raised = {code for path in ROOT.glob("app/**/*.py") for code in codes_in(ast.parse(text_of(path)))}
    errors = text_of("docs/integrating.md").partition("\n## Errors")[2]
    cells = re.findall(r"^\| (?:\d{3} \| )?(`.*?`) \|", errors, re.MULTILINE)
    assert set(re.findall(r"\w+", " ".join(cells))) == {*raised, *Reason, "method_not_allowed"}


def test_the_manual_lists_every_setting_with_its_default():
    listed = dict(re.findall(r"^\| `ROLLBOOK_(\w+)` \| (?:`(.*?)` \|)?", text_of("docs/operating.md"), re.MULTILINE))
    defaults = Settings.model_construct().model_dump()
    shown = {name: ",".join(value) if isinstance(value, list) else value for name, value in defaults.items()}
    assert listed == {name.upper(): "" if value is None else str(value).lower() for name, value in shown.items()}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(target), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_tutorial_shows_the_example_as_it_is():
    shown = files_shown()
    assert shown == {name: text_of(f"examples/tug/{name}") for name in shown}
    assert {path.name for path in (ROOT / "examples/tug/tug").glob("*.py")} <= {name.split("/")[-1] for name in shown}


def test_the_sdk_manual_names_all_of_game_and_every_export():
    named = set(re.findall(r"`(?:game\.|@)?(\w+)", text_of("docs/sdk.md")))
    on_game = {*vars(sdk.Game), *vars(sdk.Game(Mock()))}
    assert {name for name in (*on_game, *sdk.__all__, *testing.__all__) if not name.startswith("_")} <= named
