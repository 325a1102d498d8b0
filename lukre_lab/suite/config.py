"""These models define the settings in `lab.toml`."""

import re
from datetime import date
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    PositiveFloat,
    PositiveInt,
)

from lukre_lab.common.pricing import Price
from lukre_lab.suite.catalog import Catalog

Locale = Literal["pt-BR", "en-US", "es"]
# `day` is a day of the month. An `id` names another row, so it backs no quantity in a reply.
ColumnKind = Literal[
    "amount", "cents", "number", "integer", "id", "day", "date", "timestamp", "text", "boolean", "json"
]  # fmt: skip
JOINED_KEY = "_key"  # the column that the lab adds to a row whose key has several columns, or that has no key


class Strict(BaseModel):
    """This is the base of the models that are immutable and refuse unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, validate_by_name=True, serialize_by_alias=True)


class Limits(Strict):
    """`[limits]` caps a run's spend, and the number, time and attempts of its model calls."""

    max_cost: Annotated[Decimal, Field(gt=0)] = Decimal(5)
    max_tokens: PositiveInt = 20_000_000
    model_calls_per_turn: PositiveInt = 12
    model_call_seconds: PositiveFloat = 180
    model_call_attempts: PositiveInt = 8
    idle_seconds: PositiveFloat = 120  # how long a Python agent may go without a model call


def _rise(written: object) -> str:
    """Kept as text, since a bare 0.5 or 50 could mean either a share or a percentage."""
    text = "off" if written is False else str(written).replace(" ", "").replace(",", ".").lower()
    if not re.fullmatch(r"off|\d{1,6}(\.\d{1,6})?%", text):
        raise ValueError('write a percentage in quotes, such as "50%", or "off"')
    return text


Rise = Annotated[str, BeforeValidator(_rise)]


class GateSettings(Strict):
    """`[gate]` says what `--baseline` blocks besides a fall in the pass rate."""

    max_cost_rise: Rise = "50%"
    max_wait_rise: Rise = "off"
    judges: list[str] = []

    @property
    def allowed_rises(self) -> dict[str, float]:
        written = {"cost": self.max_cost_rise, "wait": self.max_wait_rise}
        return {name: float(text.removesuffix("%")) / 100 for name, text in written.items() if text != "off"}


class Service(Strict):
    """`[service]` or `[services.NAME]` says how to start an MCP server. Its texts may hold placeholders like {port}."""

    name: str = ""
    migrate: list[str] = []
    start: list[str] = []  # serves MCP over HTTP
    command: list[str] = []  # or over stdio
    code: list[str] | None = None  # its files and folders; by default, those around the files that its commands name
    image: str | None = None  # for `--stack docker`, in place of the one that all servers share
    env: dict[str, str] = {}
    shared: bool = True  # trials of different tenants may use it at once
    mcp_path: str = "/mcp"
    health_path: str | None = None  # with none, /health is asked, and need not exist
    caller: dict[str, JsonValue] = {}  # added to each tool call; texts may hold {sender}, {secret}, {today}
    failure: dict[str, JsonValue] = {}  # a result that holds these fields is a failed call

    @property
    def uses_database(self) -> bool:
        return bool(re.search(r"database_(url|port)\}", " ".join([*self.start, *self.command, *self.env.values()])))


class AgentSettings(Strict):
    """`[agent]` names a Python function to test in place of Hermes."""

    callable: Annotated[str, Field(pattern=r"^.+:\w+$")] | None = None  # file.py:function or module:function
    api: Literal["chat_completions", "responses", "messages"] = "chat_completions"  # the format that it speaks


class Hermes(Strict):
    """`[hermes]` says which Hermes to run, and with which profile."""

    executable: str | None = None  # none: the pinned release, in an environment of its own
    profile: str = "profile"
    platform: Annotated[str, Field(pattern="^[a-z_]+$")] = "whatsapp"
    plugins: list[str] = []  # those of the profile's plugins that may run in the lab
    left_out: list[str] = []  # the profile's MCP servers that the lab is to run without
    env: dict[str, str] = {}
    accept_altered_profile: bool = False  # run even if Hermes keeps some of the profile's text from the model


class Docker(Strict):
    """`[docker]` configures `--stack docker`. An image named here replaces the one in compose.lab.yml."""

    hermes_image: str | None = None
    postgres_image: str | None = None
    python_image: str | None = None  # the gate's, and the base of the service's
    service_image: str | None = None  # none: built from docker/service.Dockerfile
    service_files: list[str] = []  # the workspace's files and folders that go into that build


class Database(Strict):
    """`[database]` says how the service's database separates tenants, and how to create tenants and members."""

    tenant_column: str | None = None  # none: a single-tenant service
    bookkeeping: list[str] = []
    ignore: list[str] = []  # tables that are neither graded nor watched; * stands for any text
    create_tenant: str | None = None
    create_member: str | None = None


class Table(Strict):
    """This describes one of the service's tables, under `[tables]`."""

    key: str = "id"
    columns: dict[str, str] = {}  # each is a ColumnKind or a key of `choices`
    defaults: dict[str, str] = {}  # for `given` rows
    sample: dict[str, str] = {}  # a row for canary tenants
    # The rest comes from the catalog.
    inferred: list[str] = []  # the columns that lab.toml does not list
    ignored: list[str] = []  # its own bookkeeping columns
    key_columns: list[str] = []  # those that JOINED_KEY joins
    links: dict[str, tuple[str, str]] = {}  # a column -> the table and the column that it points at
    shared: bool = False  # its rows belong to no tenant
    personal: bool = False  # it holds the tenant or the members themselves


class Check(Strict):
    """`[check]` configures `lab check`."""

    write: dict[str, dict[str, JsonValue]] = {}  # tool -> arguments, for the agent that always writes


class Langfuse(Strict):
    """`[langfuse]` names the dataset that runs are pushed to, and limits the size of a push."""

    dataset: str | None = None  # with one named and keys set, `lab run` ends by pushing
    max_units_per_push: PositiveInt = 10_000


class ToolRows(Strict):
    """This says what a tool does to a table, and where its result holds the rows."""

    table: str
    does: Literal["read", "create", "update", "delete"]
    rows: str  # where its result holds a row or a list of them: keys joined by dots, or "" for the whole


class ToolTotals(Strict):
    """This says which totals of a table a tool's result shows, and of which rows."""

    table: str
    period: tuple[str, str] | None = None  # the arguments or fields that hold its first and last day
    filters: dict[str, str] = {}  # an argument -> the column that it narrows
    count: str | None = None  # the field that says how many rows there are
    sums: Annotated[dict[str, dict[str, str]], Field(min_length=1)]  # a field -> the values of the rows that it adds up
    parts: dict[str, str] = {}  # a field -> the column by which it divides the first sum


class Link(Strict):
    """A link says that `column` of `table` holds the key of a row of `target`."""

    table: str
    column: str
    target: str
    flag: str | None = None  # true in a target's row that a row of `table` points at this month


class Promote(Strict):
    """`[promote]` tells `lab promote` and `lab scan` how to rebuild rows from a trace's tool calls."""

    time_zone: str | None = None  # the workspace's own by default
    member_field: str | None = None  # in a tool's row, the name of the member that it belongs to
    member_column: str | None = None  # in a table, that member's place in the household, from 1
    tools: dict[str, ToolRows] = {}
    totals: dict[str, ToolTotals] = {}
    links: list[Link] = []


def _word(written: str) -> str:
    if not re.search(r"\w", written):
        raise ValueError("a word needs a letter or a digit")
    return written


Word = Annotated[str, Field(max_length=100), AfterValidator(_word)]  # * stands for any ending
Words = Annotated[list[Word], Field(min_length=1)]


class Claims(Strict):
    """`[claims]` holds what the `claims` grader needs to know of the domain."""

    inflow: dict[str, str] = {}  # a choice column, and its value in the rows that add to a balance
    series: str | None = None  # the integer column that says of how many rows, made together, a row is one
    nouns: dict[str, Words] = {}  # a table or an integer column -> what it counts
    groups: dict[str, dict[str, Words]] = {}  # a choice column -> a value -> what members call it
    states: dict[str, dict[str, Words]] = {}  # likewise for a column or a flag that says what a row is now
    idioms: list[Word] = []  # phrases that hold one of those words and do not mean it


class Graders(Strict):
    """`[graders]` lists the graders that are turned off."""

    off: list[str] = []


class Trim(Strict):
    """`[trim]` configures `lab trim`."""

    keep: list[Word] = []  # a part stays if its name or its text holds one of these


FROM_THE_CATALOG = ("inferred", "ignored", "key_columns", "links", "shared", "personal")


class Config(Strict):
    """This is the whole of `lab.toml`."""

    locale: Locale = "pt-BR"
    today: date
    time_zone: str | None = None  # the profile's by default, or else UTC
    members: Annotated[list[str], Field(min_length=1)] = ["Ana"]
    model: str | None = None
    judge_model: str | None = None
    member_model: str | None = None
    models: dict[str, str] = {}
    limits: Limits = Limits()
    gate: GateSettings = GateSettings()
    prices: dict[str, Price] = {}
    agent: AgentSettings = AgentSettings()
    hermes: Hermes = Hermes()
    service: Service | None = None
    services: dict[str, Service] = {}
    docker: Docker = Docker()
    database: Database = Database()
    check: Check = Check()
    trim: Trim = Trim()
    graders: Graders = Graders()
    claims: Claims = Claims()
    langfuse: Langfuse = Langfuse()
    promote: Promote = Promote()
    choices: dict[str, Annotated[list[str], Field(min_length=1)]] = {}
    tables: dict[str, Table] = {}
    catalog: Catalog | None = None  # once it has been read

    @property
    def servers(self) -> dict[str, Service]:
        """These are all the MCP servers that the lab starts, by name."""
        return ({self.service.name: self.service} if self.service else {}) | self.services

    @property
    def uses_database(self) -> bool:
        return any(server.uses_database for server in self.servers.values())

    @property
    def tenant_noun(self) -> str:
        """This is what the service calls a tenant, such as "household" or "customer"."""
        named = re.fullmatch(r"([a-z_]+?)_?(?:id|Id|uuid)", self.database.tenant_column or "")
        return named[1].replace("_", " ") if named else "tenant"
