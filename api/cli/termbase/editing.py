"""`termbase`: the commands that change it."""

from typing import TYPE_CHECKING, Annotated

import typer

from api.cli.session import VIA, open_workspace
from api.messages import say, show
from curation.termbase.entries import PartOfSpeech, TermType
from curation.termbase.requests import Edit, Reply, Side, TermEdit
from models.vocabulary import TermStatus

if TYPE_CHECKING:
    from curation.termbase.results import Changed

app = typer.Typer()

ConceptArgument = Annotated[str, typer.Argument(help="A concept's id, or a term that only it has.")]
AuthorOption = Annotated[str | None, typer.Option(help="Who makes the change. Default: your login name.")]
_Language = Annotated[str | None, typer.Option(help="Such as de or pt-BR. Default: the concept's, or the reports'.")]
_Definition = Annotated[str | None, typer.Option(help="Empty to clear it.")]
_Source = Annotated[str | None, typer.Option(help="Where the definition is from. For a report: 'Report ID'.")]
_Subject = Annotated[str | None, typer.Option(help="Empty to clear it.")]
_Notes = Annotated[list[str] | None, typer.Option("--note", help="Once for each. They replace those that it has.")]
_Broader = Annotated[list[str] | None, typer.Option(help="A broader concept, once for each. They replace its others.")]


@app.command()
def add(
    ctx: typer.Context,
    terms: Annotated[list[str], typer.Argument(help="The preferred term, and then the admitted ones.")],
    language: _Language = None,
    definition: _Definition = None,
    source: _Source = None,
    subject_field: _Subject = None,
    notes: _Notes = None,
    broader: _Broader = None,
    author: AuthorOption = None,
) -> None:
    """Add a concept, and print its id."""
    edit = Edit(
        [TermEdit(term, language) for term in terms], definition, source, language, subject_field, notes, broader
    )
    _done(open_workspace(ctx, create=True).termbase.by(author).add(edit))


@app.command()
def edit(
    ctx: typer.Context,
    concept: ConceptArgument,
    language: _Language = None,
    definition: _Definition = None,
    source: _Source = None,
    subject_field: _Subject = None,
    notes: _Notes = None,
    broader: _Broader = None,
    author: AuthorOption = None,
) -> None:
    """Change a concept's definition, subject field, notes or broader concepts."""
    asked = Edit([], definition, source, language, subject_field, notes, broader)
    _done(open_workspace(ctx).termbase.by(author).edit(concept, asked))


@app.command()
def term(
    ctx: typer.Context,
    concept: ConceptArgument,
    text: Annotated[str | None, typer.Argument(help="The term. Default: the one that names the concept.")] = None,
    language: _Language = None,
    status: Annotated[TermStatus | None, typer.Option(case_sensitive=False)] = None,
    type_: Annotated[TermType | None, typer.Option("--type", case_sensitive=False)] = None,
    part_of_speech: Annotated[PartOfSpeech | None, typer.Option(case_sensitive=False)] = None,
    rename: Annotated[str | None, typer.Option(help="Its new spelling.")] = None,
    notes: _Notes = None,
    context: Annotated[str | None, typer.Option(help="A sentence that shows its use, to add.")] = None,
    source: Annotated[str | None, typer.Option(help="Where that sentence is from.")] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Take it out of the concept.")] = False,
    author: AuthorOption = None,
) -> None:
    """Add a term to a concept, or change or remove one."""
    termbase = open_workspace(ctx).termbase
    text = termbase.spelling(concept) if text is None else text
    asked = TermEdit(text, language, rename, status, type_, part_of_speech, notes, context, source, remove)
    _done(termbase.by(author).edit(concept, Edit([asked])))


@app.command()
def answer(
    ctx: typer.Context,
    concept: ConceptArgument,
    suggestion: Annotated[str, typer.Argument(help="Its id in `termbase suggest`.")],
    reply: Annotated[Reply, typer.Argument(case_sensitive=False)],
    author: AuthorOption = None,
) -> None:
    """Take or refuse a suggestion, or withdraw the answer."""
    changed = open_workspace(ctx).termbase.by(author).answer(concept, suggestion, reply)
    say(f"Recorded as change {changed.change}." if changed.change else "Noted. The concept stays as it is.")


@app.command()
def merge(
    ctx: typer.Context,
    concepts: Annotated[list[str], typer.Argument(help="Ids or terms. The first keeps its id.")],
    author: AuthorOption = None,
) -> None:
    """Make several concepts one."""
    _done(open_workspace(ctx).termbase.by(author).merge(concepts))


@app.command()
def split(
    ctx: typer.Context,
    concept: ConceptArgument,
    terms: Annotated[list[str] | None, typer.Argument(help="The terms that go to a new concept.")] = None,
    shared: Annotated[list[str] | None, typer.Option(help="A term that has both meanings.")] = None,
    author: AuthorOption = None,
) -> None:
    """Make one concept two, and print the new one's id."""
    _done(open_workspace(ctx).termbase.by(author).split(concept, terms or [], shared or []))


@app.command()
def remove(ctx: typer.Context, concept: ConceptArgument, author: AuthorOption = None) -> None:
    """Remove a concept. The verdicts on its terms stay."""
    _done(open_workspace(ctx).termbase.by(author).remove(concept))


@app.command()
def undo(
    ctx: typer.Context,
    change: Annotated[int | None, typer.Argument(help="Its number in the history. Default: your latest.")] = None,
    author: AuthorOption = None,
) -> None:
    """Take back an edit, a merge, a split, a removal, an import or an undo."""
    say(f"{open_workspace(ctx).termbase.by(author).undo(change).summary}.")


@app.command()
def resolve(
    ctx: typer.Context,
    term: Annotated[str, typer.Argument(help="Its id or spelling, as `termbase conflicts` lists it.")],
    keep: Annotated[Side, typer.Option(case_sensitive=False, help="The side that is right. The other is changed.")],
    author: AuthorOption = None,
) -> None:
    """End a conflict between a verdict and the termbase."""
    open_workspace(ctx).termbase.by(author).resolve(term, keep, VIA)
    say(f"The verdict and the termbase now agree on {term}.")


def _done(changed: Changed) -> None:
    show(changed.concept)
    say(f"Recorded as change {changed.change}." if changed.change else "Nothing changed.")
