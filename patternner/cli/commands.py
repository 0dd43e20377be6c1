"""Make Click's commands from functions whose parameters are annotated with their options.

Typer does the same, but takes longer to import than a short text takes to annotate.
"""

from collections.abc import Callable, Mapping
from importlib import import_module
from inspect import Parameter, signature
from types import NoneType, UnionType
from typing import Any, TypeVar, get_args, get_origin

import click

F = TypeVar("F", bound=Callable[..., None])


class Option:
    """As in `Annotated[int, Option("--jobs", min=1)]`. With no name, it takes its parameter's."""

    def __init__(
        self,
        *names: str,
        help: str = "",
        metavar: str | None = None,
        min: float | None = None,
        max: float | None = None,
        parser: Callable[[str], object] | None = None,
    ) -> None:
        self.names, self.help, self.metavar = names, help, metavar
        self.parser = parser
        self.bounds: Any = min, max

    def parameter(self, name: str, kind: Any, default: object) -> click.Parameter:
        names = self.names or ["--" + name.replace("_", "-")]
        if kind is bool:
            return click.Option([*names, name], is_flag=True, default=default, help=self.help)
        presence: dict[str, Any] = {"required": True}
        if default is not Parameter.empty:
            presence = {"default": default, "show_default": bool(default)}
        return click.Option(
            [*names, name],
            type=self._type(kind),
            multiple=get_origin(kind) is list,
            metavar=self.metavar,
            help=self.help,
            callback=_as_list,
            **presence,
        )

    def _type(self, kind: Any) -> Any:
        if get_origin(kind) is tuple:
            return get_args(kind)
        (single,) = get_args(kind) or [kind]
        if self.bounds != (None, None):
            return (click.IntRange if single is int else click.FloatRange)(*self.bounds)
        return self.parser or single


class Positional(Option):
    def parameter(self, name: str, kind: Any, default: object) -> click.Parameter:
        is_list, is_required = get_origin(kind) is list, default is Parameter.empty
        shown = self.metavar or name.upper()
        return click.Argument(
            [name],
            type=self._type(kind),
            nargs=-1 if is_list else 1,
            required=is_required,
            metavar=(shown if is_required else f"[{shown}]") + "..." * is_list,
            callback=_as_list,
        )


class Command(click.Command):
    """A parameter of the type `click.Context` is given the context."""

    def __init__(self, function: Callable[..., None], name: str | None = None, **more: Any) -> None:
        parameters, self._arguments = [], []
        callback = function
        for declared in signature(function).parameters.values():
            if declared.annotation is click.Context:
                callback = click.pass_context(function)
                continue
            kind, option = get_args(declared.annotation)
            parameters.append(option.parameter(declared.name, _not_none(kind), declared.default))
            if isinstance(option, Positional) and option.help:
                self._arguments.append((option.metavar or declared.name.upper(), option.help))
        name = name or function.__name__.rstrip("_").replace("_", "-")
        super().__init__(name, callback=callback, params=parameters, help=function.__doc__, **more)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        if self._arguments:
            with formatter.section("Arguments"):
                formatter.write_dl(self._arguments)
        super().format_options(ctx, formatter)


class Commands(click.Group):
    """Commands under one name. Those that are `lazy` are imported only when they are asked for."""

    def __init__(self, lazy: Mapping[str, str] | None = None, **more: Any) -> None:
        """`lazy` has, by its name, where each function or group is: `module:attribute`."""
        super().__init__(**more)
        self._lazy = lazy or {}

    def add(self, name: str | None = None, **more: Any) -> Callable[[F], F]:
        def register(function: F) -> F:
            self.add_command(Command(function, name, **more))
            return function

        return register

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*self._lazy, *self.commands]

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] in self._lazy or not self._lazy:
            return super().resolve_command(ctx, args)
        # Click suggests a near name only among the commands that it holds.
        return click.Group(commands=list(map(click.Command, self._lazy))).resolve_command(ctx, args)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self._lazy:
            return super().get_command(ctx, cmd_name)
        module, _, attribute = self._lazy[cmd_name].partition(":")
        found = getattr(import_module(module), attribute)
        return found if isinstance(found, Commands) else Command(found)


def _not_none(kind: Any) -> Any:
    options = get_args(kind) if isinstance(kind, UnionType) else [kind]
    return next(option for option in options if option is not NoneType)


def _as_list(context: click.Context, parameter: click.Parameter, value: Any) -> Any:
    """Click gives repeated values as a tuple, which is empty if there were none."""
    return (list(value) or None) if parameter.multiple or parameter.nargs < 0 else value
