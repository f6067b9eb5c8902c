"""`ReadingOptions` as the options of a command and as the fields of a form."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Annotated, Any

from curation.reports.options import ReadingOptions


def spread_options[T](declare: Callable[[str], Any], text: Any = str) -> Callable[[Callable[..., T]], Callable[..., T]]:
    """Return a decorator that replaces the parameter `options` by one for each field of `ReadingOptions`.

    Typer and FastAPI read the signature. `declare` gives a field's `Option` or `Form`, and `text` is the type of free
    text.
    """
    # Several values must be a list, and cannot have a tuple for their default.
    types: dict[Any, Any] = {str | None: text | None, Sequence[str]: list[text] | None}
    spread = [
        Parameter(
            field.name,
            Parameter.POSITIONAL_OR_KEYWORD,
            default=None if field.type in types else field.default,
            annotation=Annotated[types.get(field.type, field.type), declare(field.name)],
        )
        for field in fields(ReadingOptions)
    ]

    def decorate(function: Callable[..., T]) -> Callable[..., T]:
        @wraps(function)
        def gathering(**given: Any) -> T:
            chosen = {one.name: value for one in spread if (value := given.pop(one.name)) is not None}
            return function(**given, options=ReadingOptions(**chosen))

        own = signature(function).parameters.values()
        shown = [each for one in own for each in (spread if one.name == "options" else [one])]
        vars(gathering)["__signature__"] = Signature(shown)
        return gathering

    return decorate
