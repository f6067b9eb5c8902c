from pathlib import Path

from api.cli.reference import reference


def test_the_reference_is_what_the_program_says_today():
    written = (Path(__file__).parents[2] / "docs" / "reference.md").read_text("utf-8")
    assert written == reference(), "Run: python -m api.cli.reference > docs/reference.md"
