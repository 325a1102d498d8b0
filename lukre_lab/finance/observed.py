"""The finance service's telemetry."""

from lukre_lab.finance.directory import DIRECTORY
from lukre_lab.finance.reminders import queue_bill_reminders
from lukre_lab.telemetry.jobs import Job
from lukre_lab.telemetry.mount import Telemetry


def finance_telemetry(database_url: str) -> Telemetry:
    reminders = Job("bill reminders", queue_bill_reminders, every_seconds=600, deadline_seconds=300)
    return Telemetry(database_url, DIRECTORY, [reminders])
