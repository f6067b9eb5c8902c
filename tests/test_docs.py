import re
import shlex
import shutil
from pathlib import Path

import pytest
import typer

from api.cli.main import app
from api.cli.reference import reference

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def test_the_reference_is_what_the_program_says_today():
    written = (ROOT / "docs" / "reference.md").read_text("utf-8")
    assert written == reference(), "Run: python -m api.cli.reference > docs/reference.md"


def test_the_python_example_runs(tmp_path, sample, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(sample[0], "march.jsonl")
    exec(*blocks(ROOT / "docs" / "python.md", "python"), names := {})
    assert names["best"].term.lower() in Path("termbase.tbx").read_text("utf-8").lower()


def test_the_tutorial_gives_what_it_says(workspace, sample, termtide, tmp_path, monkeypatch):
    """The steps between starting the demo and turning to one's own reports."""
    monkeypatch.chdir(tmp_path)
    for batch in sample[1:]:
        workspace.ingest([batch])
    script = "".join(blocks(ROOT / "docs" / "tutorial.md", "sh")[1:-1])
    name, table = re.search(r"cat > (\S+) <<END\n(.*?)END", script, re.DOTALL).groups()
    Path(name).write_text(table, "utf-8")
    printed = {}
    for line in re.findall(r"^termtide (.*)", script, re.MULTILINE):
        finished = termtide(workspace.folder, *shlex.split(line))
        assert finished.code == 0, (line, finished.messages)
        printed[line] = finished.output.decode()
    assert re.search(r"uninterruptible power supply +UPS", printed["termbase list"])
    assert "battery backup" in printed["termbase check"]
    assert "Fire door wedged open" in printed["recurrences show rec-3"]


def test_every_page_and_image_can_be_reached():
    assert all(f"(docs/{page.name})" in PAGES[0].read_text("utf-8") for page in PAGES[1:])
    text = "".join(page.read_text("utf-8") for page in PAGES)
    assert all(f"images/{image.name})" in text for image in (ROOT / "docs" / "images").iterdir())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        target = page.parent / (file or page.name)
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_examples_use_only_commands_and_options_that_exist():
    root = typer.main.get_command(app)
    lines = [line for page in PAGES for block in blocks(page, "sh") for line in block.splitlines()]
    examples = [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("termtide ")]
    assert len(examples) > 20
    for example in examples:
        command, words = root, iter(example[2:] if example[0] == "--workspace" else example)
        while hasattr(command, "commands"):
            command = command.commands[next(words)]
        known = {option for parameter in command.params for option in [*parameter.opts, *parameter.secondary_opts]}
        assert {word for word in words if word.startswith("--")} <= known | {"--workspace"}, example
