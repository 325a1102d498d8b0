"""What an operator can change without a restart. Every service process reads the same row."""

from decimal import Decimal
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from lukre_lab.telemetry.context import Connection

Share = Annotated[Decimal, Field(ge=0, le=1)]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    sample_rate: Share = Decimal(1)
    monthly_units: Annotated[int, Field(ge=0, le=10**12)] = 40_000  # of Hobby's 50,000; the rest is the lab's
    guard_fraction: Share = Decimal("0.5")
    budget_alert_fraction: Share = Decimal("0.8")
    max_failed_share: Share = Decimal("0.1")
    min_turns: Annotated[int, Field(ge=1, le=10**9)] = 20  # before a share or a percentile means anything
    max_p95_seconds: Annotated[Decimal, Field(gt=0, le=10**6)] = Decimal(20)
    max_daily_cost: Annotated[Decimal, Field(gt=0, le=10**9)] = Decimal(10)  # US dollars
    max_times_median: Annotated[Decimal, Field(gt=1, le=10**6)] = Decimal(5)


async def read_settings(connection: Connection) -> Settings:
    [(stored,)] = await (await connection.execute("select value from telemetry.settings")).fetchall()
    return Settings.model_validate(stored)


async def write_settings(connection: Connection, settings: Settings) -> None:
    await connection.execute("update telemetry.settings set value = %s", [settings.model_dump_json()])
