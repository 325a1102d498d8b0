"""Answers one tool call: who is asking, whether the arguments hold, and the result."""

import datetime as dt
import hmac
import logging
from collections.abc import Mapping
from zoneinfo import ZoneInfo

import psycopg

from lukre_lab.finance.catalog import TOOLS
from lukre_lab.finance.database import Database
from lukre_lab.finance.household import Refusal, Row
from lukre_lab.finance.parameters import DATE, TEXT

log = logging.getLogger(__name__)


async def answer(database: Database, secret: str, name: str, arguments: Mapping[str, object]) -> Row:
    """Never raises: three MCP errors in a row make Hermes cut every household off from the service."""
    try:
        arguments = dict(arguments)
        senders, today = _identify(arguments.pop("_caller", None), secret)
        async with database.household_of(senders, today) as household:
            if not (tool := TOOLS.get(name)):
                raise Refusal(f"Ferramenta desconhecida. Use uma destas: {', '.join(TOOLS)}.")
            return {"ok": True, **await tool.run(household, **tool.read(arguments))}
    except Refusal as refusal:
        return {"ok": False, "error": str(refusal)}
    except psycopg.Error as error:
        # PostgreSQL's text can quote a household's rows, so only the kind of error is logged.
        log.error("A call failed in the database: %s (%s)", type(error).__name__, error.sqlstate)
        return {"ok": False, "error": "O banco de dados está indisponível. Tente de novo em instantes."}
    except Exception:
        log.exception("A call failed")
        return {"ok": False, "error": "Erro interno do serviço. Nada foi alterado."}


def _identify(caller: object, secret: str) -> tuple[list[str], dt.date]:
    if not isinstance(caller, dict) or not _same_secret(caller.get("secret"), secret):
        raise Refusal("Chamada recusada: identidade ausente ou inválida.")
    senders = [caller.get("platform_id") or caller.get("sender"), caller.get("sender")]  # a LID may be enrolled too
    if not all(isinstance(sender, str) and TEXT.read(sender) for sender in senders):
        raise Refusal("Chamada recusada: remetente ausente ou inválido.")
    known_as = list(dict.fromkeys(map(str, senders)))
    if caller.get("today") is None:
        return known_as, dt.datetime.now(ZoneInfo("America/Sao_Paulo")).date()
    today = DATE.read(str(caller["today"]))
    if not isinstance(today, dt.date):
        raise Refusal(f"Chamada recusada: today deve ser {DATE.expected}.")
    return known_as, today


def _same_secret(offered: object, secret: str) -> bool:
    return isinstance(offered, str) and hmac.compare_digest(
        offered.encode(errors="surrogatepass"), secret.encode(errors="surrogatepass")
    )
