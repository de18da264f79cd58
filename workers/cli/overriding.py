"""Commands by which a person overrules the planner."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import click

from workers.cli import options

if TYPE_CHECKING:
    from shared.messages import Action


@click.group()
def override() -> None:
    """Overrule the planner for one broadcast. No automatic rule undoes an override.

    WHEN is a local date (2026-06-01), or a date and time (2026-06-01T17:30) if the day has several.
    Where two shows start together, add the name: "2026-06-01T17:30 (World News)".
    The workers, `serve` or the next `run` carry the override out.
    """


def _action(function: Callable[..., None]) -> click.Command:
    function = options.common_options(function)
    function = click.option("--reason", default="", metavar="TEXT", help="Why; it goes into the log.")(
        function
    )
    return override.command()(click.argument("channel")(click.argument("when")(function)))


def _submit(action: "Action", channel: str, when: str, reason: str, **details: str) -> None:
    from shared.db import broadcasts
    from shared.logs import printable
    from shared.operations.overrides import Wish, submit

    settings = options.settings_and_catalogue()
    options.start_log(quiet=True)
    broadcast = submit(
        settings, Wish(action, channel, when, options.person(), reason, **details), any_file=True
    )
    title = printable(broadcasts.title(broadcast, settings.channels[broadcast.channel]))
    click.echo(f"Stored: {action} {title}. The workers, `serve` or the next `run` carry it out.")


@_action
@click.argument("file")
def replace(channel: str, when: str, reason: str, file: str) -> None:
    """Make this recording the broadcast. For television, name any file of its set."""
    _submit("replace", channel, when, reason, path=file)


@_action
@click.option("--start", required=True, metavar="TIME", help="Local time, such as 17:42:10.")
@click.option("--end", required=True, metavar="TIME", help="Local time, such as 18:12:10.")
def clip(channel: str, when: str, reason: str, start: str, end: str) -> None:
    """Make the broadcast this span, without padding."""
    _submit("clip", channel, when, reason, start=start, end=end)


@_action
def accept(channel: str, when: str, reason: str) -> None:
    """Archive what there is, gaps and all, and stop counting it in the gauges."""
    _submit("accept", channel, when, reason)


@_action
def dismiss(channel: str, when: str, reason: str) -> None:
    """Say that it did not air, and stop counting it."""
    _submit("dismiss", channel, when, reason)


@_action
def undo(channel: str, when: str, reason: str) -> None:
    """Withdraw the last override and plan again, from recycling if need be."""
    _submit("undo", channel, when, reason)


COMMANDS = [override]
