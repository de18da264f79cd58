"""Commands that tell how things stand."""

from datetime import date

import click

from workers.cli import options


def _day(_context: click.Context, _option: click.Parameter, text: str | None) -> date | None:
    from shared.settings.values import parse_day

    try:
        return parse_day(text) if text is not None else None
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


@click.command()
@click.option("--from", "first", metavar="DATE", callback=_day, help="The first local date, as 2026-06-01.")
@click.option("--to", "last", metavar="DATE", callback=_day, help="The last local date.  [default: today]")
@click.option("--json", "as_json", is_flag=True, help="Broadcasts, counts and problems as JSON.")
@click.option("--csv", "as_csv", is_flag=True, help="One row for each broadcast.")
@click.option("--prometheus", is_flag=True, help="The gauges, for a text file collector.")
@options.common_options
def report(first: date | None, last: date | None, as_json: bool, as_csv: bool, prometheus: bool) -> None:
    """List broadcasts as complete, partial or missing, and all open problems.

    Without dates, it covers the last seven days.
    """
    if as_json + as_csv + prometheus > 1:
        raise click.UsageError("choose one of --json, --csv and --prometheus")
    settings = options.settings_and_catalogue()
    if prometheus:
        from prometheus_client import generate_latest

        from shared.metrics import CatalogueGauges

        click.echo(generate_latest(CatalogueGauges(settings)), nl=False)
        return
    import json

    from shared.operations import report as reporting
    from workers.cli import tables

    found = reporting.build(settings, first, last)
    if as_json:
        click.echo(json.dumps(reporting.as_json(found), indent=2))
    elif as_csv:
        click.echo(tables.as_csv(found).encode(), nl=False)
    else:
        click.echo("\n".join(tables.as_table(found)))


@click.command()
@click.argument("channel")
@click.argument("when")
@options.common_options
def explain(channel: str, when: str) -> None:
    """Show a broadcast's plan, the reasons for it, and its log.

    WHEN is a local date (2026-06-01), or a date and time (2026-06-01T17:30) if the day has several.
    Where two shows start together, add the name: "2026-06-01T17:30 (World News)".
    """
    from shared.operations import explain as explaining
    from shared.operations.when import channel_named, find
    from workers.cli import tables

    settings = options.settings_and_catalogue()
    broadcast = find(channel_named(settings, channel), when)
    click.echo("\n".join(tables.explained(explaining.explain(settings, broadcast))))


COMMANDS = [report, explain]
