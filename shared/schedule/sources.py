"""The schedule that a channel's settings describe."""

from pathlib import Path

from shared.schedule.base import Schedule
from shared.schedule.weekly import WeeklySchedule
from shared.settings import Channel


def schedule_of(channel: Channel, folder: Path) -> Schedule:
    """Adapters are imported as needed, since their libraries are slow to load."""
    source, zone = channel.schedule, channel.timezone
    weekly = WeeklySchedule([show.weekly() for show in channel.shows], zone)
    if source and source.csv:
        from shared.schedule.csv_file import CsvSchedule

        return CsvSchedule(Path(source.csv), zone)
    if source and source.airtime:
        from shared.schedule.airtime import AirtimeSchedule

        return AirtimeSchedule(source.airtime)
    if source and source.plugin:
        from shared.schedule.plugin import PluginSchedule

        return PluginSchedule(source.plugin, zone, folder)
    if source and source.xmltv:
        from shared.schedule.guided import GuidedSchedule
        from shared.schedule.xmltv import XmltvSchedule

        names = [channel.name, *channel.callsigns]
        guide = XmltvSchedule(Path(source.xmltv), zone, names, source.channel, weekly.longest_airings())
        return GuidedSchedule(weekly, guide, zone) if channel.shows else guide
    return weekly
