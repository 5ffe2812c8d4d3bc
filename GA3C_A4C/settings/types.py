"""The types of Config.py, which read values as people type them."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from typing import Annotated, Any, Literal, Self, TypeVar, get_args, get_origin

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    WrapValidator,
    field_validator,
)

from GA3C_A4C.errors import UsageError, suggest

AUTO: Any = "auto"


def _auto_or(value: Any, validate: Callable[[Any], Any]) -> Any:
    return AUTO if isinstance(value, str) and value.lower() == AUTO else validate(value)


def _number(value: Any) -> Any:
    """Lets a whole number be written as 1e6."""
    with suppress(InvalidOperation):
        if isinstance(value, str) and abs(number := Decimal(value)) < 2**63:
            return number
    return value


def _json(value: Any) -> Any:
    """What config.json will give back, so that a run is the same before and after a resume."""
    try:
        return json.loads(value or "{}" if isinstance(value, str) else json.dumps(value))
    except (RecursionError, TypeError) as error:
        raise ValueError(f"should be JSON: {error}") from None


def _sequences(value: Any) -> Any:
    """Reads "right+fire, left+fire", or a list of such sequences, as ("RIGHT+FIRE", "LEFT+FIRE")."""
    if isinstance(value, str):
        value = _json(value) if value.startswith("[") else value.split(",")
    if not isinstance(value, list | tuple):
        return value
    texts = ("+".join(map(str, item)) if isinstance(item, list | tuple) else str(item) for item in value)
    return tuple(text.replace(" ", "").upper() for text in texts if text.strip())


def _function(value: Any) -> Any:
    """A function is stored by its name."""
    return f"{value.__module__}:{getattr(value, '__qualname__', '')}" if callable(value) else value


T = TypeVar("T")
Auto = Annotated[T, WrapValidator(_auto_or)]
Whole = Annotated[int, Field(ge=0, lt=2**63), BeforeValidator(_number)]
Count = Annotated[int, Field(ge=1, lt=2**63), BeforeValidator(_number)]
Share = Annotated[float, Field(ge=0, le=1)]
Function = Annotated[str, Field(pattern=r"^[\w.]+:.*$"), BeforeValidator(_function)]
Json = Annotated[dict[str, Any], BeforeValidator(_json)]
Sequences = Annotated[tuple[str, ...], BeforeValidator(_sequences)]


def _parts(annotation: Any) -> Iterator[Any]:
    yield annotation
    for argument in get_args(annotation):
        yield from _parts(argument)


class Settings(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", validate_default=True, use_attribute_docstrings=True, allow_inf_nan=False
    )

    @classmethod
    def of(cls, values: dict[str, Any]) -> Self:
        """Validates `values`, and words the first mistake as one line."""
        try:
            return cls(**values)
        except ValidationError as error:
            mistake = error.errors()[0]
            name = str(mistake["loc"][0])
            if name not in cls.model_fields:
                raise UsageError(f"unknown setting {name}{suggest(name, cls.model_fields)}") from None
            value = values[name] if name in values else f"{mistake['input']} in Config.py"
            reason = mistake["msg"].removeprefix("Value error, ").replace("Input should", "should")
            raise UsageError(f"{name}={value}: {reason}") from None

    @classmethod
    def choices(cls, name: str) -> list[str]:
        parts = _parts(cls.model_fields[name].annotation)
        return [choice for part in parts if get_origin(part) is Literal for choice in get_args(part)]

    @field_validator("*", mode="before")
    @classmethod
    def _as_typed(cls, value: Any, info: ValidationInfo) -> Any:
        if not isinstance(value, str) or info.field_name is None:
            return value
        parts = list(_parts(cls.model_fields[info.field_name].annotation))
        word = value.strip().lower()
        if type(None) in parts and word in ("", "none"):
            return None
        if bool in parts:
            return word or False  # GA3C's users switch a setting off by leaving it empty
        return word if cls.choices(info.field_name) and ":" not in word else value.strip()
