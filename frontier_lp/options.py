"""The check on every public function's options. Their annotations say what each may be."""

import inspect
from annotationlib import Format
from collections.abc import Callable, Collection
from functools import cache, wraps
from numbers import Integral, Real
from types import NoneType, SimpleNamespace
from typing import Any, Literal, TypeAliasType, Union, get_args, get_origin, get_type_hints

import numpy as np

from frontier_lp.errors import DataError

_KINDS: dict[type, tuple[str, Callable[[Any], bool]]] = {
    bool: ("True or False", lambda it: isinstance(it, Integral | np.bool_) and it in (0, 1)),
    int: ("a whole number", lambda it: isinstance(it, Integral)),
    float: ("a number", lambda it: isinstance(it, Real) and not np.isnan(float(it))),
    str: ("text", lambda it: isinstance(it, str)),
    NoneType: ("None", lambda it: it is None),
}


def checked[**Parameters, Returned](
    function: Callable[Parameters, Returned],
) -> Callable[Parameters, Returned]:
    """Refuse an argument that is not the flag, number, text or choice that it is annotated as.

    Data have richer annotations, and are validated where they are read.
    """
    names = list(inspect.signature(function, annotation_format=Format.FORWARDREF).parameters)

    @cache
    def allowed(name: str) -> list[tuple[str, Callable[[Any], bool]]]:
        one = SimpleNamespace(__annotations__={name: function.__annotations__.get(name, Any)})
        try:
            return _alternatives(get_type_hints(one, function.__globals__)[name])
        except NameError, TypeError:  # a data type such as pd.Series[float] exists only for mypy
            return []

    @wraps(function)
    def call(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Returned:
        for name, value in [*zip(names, arguments, strict=False), *keywords.items()]:
            if allowed(name) and not any(accepts(value) for _, accepts in allowed(name)):
                raise _refusal(name, value, [words for words, _ in allowed(name)])
        return function(*arguments, **keywords)

    return call


def require_choice(name: str, value: object, choices: Collection[object]) -> None:
    """For choices that depend on the data, such as a column's name."""
    if value not in choices:
        raise _refusal(name, value, [repr(choice) for choice in choices])


def _alternatives(annotation: Any) -> list[tuple[str, Callable[[Any], bool]]]:
    """The words for each kind of value allowed, and its test. Empty if any kind has no test."""
    if isinstance(annotation, TypeAliasType):
        return _alternatives(annotation.__value__)
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin is Literal:
        return [(repr(part), _equal_to(part)) for part in parts]
    if origin is Union:
        nested = [_alternatives(part) for part in parts]
        return [each for part in nested for each in part] if all(nested) else []
    return [_KINDS[annotation]] if annotation in _KINDS else []


def _equal_to(choice: object) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, type(choice)) and value == choice


def _refusal(name: str, value: object, allowed: list[str]) -> DataError:
    only_kinds = set(allowed) <= {words for words, _ in _KINDS.values()}
    plain = only_kinds or len(allowed) == 1
    wanted = " or ".join(allowed) if plain else f"one of {', '.join(allowed)}"
    # A column or a table would print over many lines.
    given = f"a whole {type(value).__name__}" if getattr(value, "shape", ()) else repr(value)
    return DataError(f"{name} must be {wanted}, not {given}.")
