"""This module holds the admin page's HTTP routes. Whatever stops a save, the typed values come back."""

import hmac
import logging
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

import psycopg
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Route

from lukre_lab.common.text import counted
from lukre_lab.errors import InputError
from lukre_lab.telemetry.admin.charts import charts_of
from lukre_lab.telemetry.admin.form import FIELDS, GROUPS, WAS, Edit, edit_of
from lukre_lab.telemetry.admin.overview import HOUSEHOLDS_PER_PAGE, names_of, read_overview
from lukre_lab.telemetry.admin.sessions import THROTTLE, Sessions, csrf_token, new_token
from lukre_lab.telemetry.context import Context
from lukre_lab.telemetry.figures import dollars, percent, seconds, times
from lukre_lab.telemetry.quota import apply_quota, read_settings, write_settings
from lukre_lab.telemetry.turns import PER_PAGE, Selection, rows

TEMPLATES = Path(__file__).with_name("templates")
COOKIE = "lukre_admin"
MAX_FORM_BYTES = 8192
PERIODS = {1: "Today", 7: "7 days", 30: "30 days", 90: "90 days"}
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; img-src data:; form-action 'self'; "
    "base-uri 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}

DATABASE_DOWN = "The database is not answering."
Form = dict[str, str]
Endpoint = Callable[[Request], Awaitable[Response]]
log = logging.getLogger(__name__)


class Refusal(Exception):
    """A refusal says why a form was not acted on."""

    def __init__(self, status: int, reason: str, *, needs_password: bool = False) -> None:
        self.status, self.reason, self.needs_password = status, reason, needs_password


def admin_routes(context: Context, password: str) -> list[BaseRoute]:
    if not password.strip():
        raise InputError("The admin page needs a password, and the one given is empty.")
    admin = _Admin(context, password)
    return [
        Route("/admin", admin.page(admin.overview)),
        Route("/admin/turns", admin.page(admin.turns)),
        Route("/admin/admin.css", lambda _: FileResponse(TEMPLATES / "admin.css")),
        Route("/admin/login", admin.posted(admin.sign_in, "login.html"), methods=["GET", "POST"]),
        Route("/admin/logout", admin.posted(admin.sign_out, "refused.html"), methods=["GET", "POST"]),
        Route("/admin/settings", admin.posted(admin.save, "unsaved.html"), methods=["GET", "POST"]),
    ]


class _Admin:
    def __init__(self, context: Context, password: str) -> None:
        self._context = context
        self._sessions = Sessions(context, password)
        self._templates = Environment(loader=FileSystemLoader(TEMPLATES), autoescape=True, undefined=StrictUndefined)
        self._templates.globals.update(dollars=dollars, seconds=seconds, percent=percent, times=times, counted=counted)
        self._templates.globals.update(groups=GROUPS, periods=PERIODS, zone=context.timezone)
        self._templates.globals.update(exports=context.spooling, alerting=context.alerting)

    def page(self, show: Endpoint) -> Endpoint:
        async def endpoint(request: Request) -> Response:
            try:
                if await self._signed_in(request):
                    return await show(request)
            except psycopg.OperationalError as error:
                return self._render(request, "refused.html", 503, refusal=_database_down(error))
            asked = request.url.query if request.url.path.endswith("/turns") else ""
            return self._render(request, "login.html", refusal=None, form={"turns": asked})

        return endpoint

    def posted(self, handle: Callable[[Request, Form], Awaitable[Response]], on_refusal: str) -> Endpoint:
        """`handle` sees only a small form from this site. `on_refusal` is the template that shows it again."""

        async def endpoint(request: Request) -> Response:
            if request.method != "POST":
                return _to_page()
            body = b""
            async for chunk in request.stream():
                if len(body := body + chunk) > MAX_FORM_BYTES:
                    return Response(f"A form may hold {MAX_FORM_BYTES} bytes.", 413, media_type="text/plain")
            # Another port of this host can plant a cookie, but the browser says where its form came from.
            if request.headers.get("sec-fetch-site", "same-origin") != "same-origin":
                refusal = Refusal(403, "That form came from another site, so nothing was changed.")
                return self._render(request, "refused.html", 403, refusal=refusal)
            form = dict(parse_qsl(body.decode(errors="replace"), keep_blank_values=True))
            try:
                return await handle(request, form)
            except Refusal as refused:
                refusal = refused
            except psycopg.OperationalError as error:
                refusal = _database_down(error)
            kept = {name: form[name] for field in FIELDS for name in (field, WAS + field) if name in form}
            kept["turns"] = form.get("turns", "")
            return self._render(request, on_refusal, refusal.status, refusal=refusal, form=kept, days=_days(request))

        return endpoint

    async def sign_in(self, request: Request, form: Form) -> Response:
        onward = _to_page(f"/turns?{Selection.of(dict(parse_qsl(q, True))).query}" if (q := form.get("turns")) else "")
        if not _is_current(request, form) and await self._signed_in(request):  # the second click of a double one
            return onward
        return _with_cookie(request, onward, await self._new_session(request, form))

    async def sign_out(self, request: Request, form: Form) -> Response:
        if await self._signed_in(request):
            if not _is_current(request, form):
                raise Refusal(403, "That page was out of date, so you are still signed in.")
            await self._sessions.close(request.cookies[COOKIE])
        return _to_page()

    async def save(self, request: Request, form: Form) -> Response:
        token = None
        if not await self._signed_in(request):
            if "password" not in form:
                raise Refusal(403, "Your session had ended.", needs_password=True)
            token = await self._new_session(request, form)
        elif not _is_current(request, form):
            raise Refusal(403, "That page was opened in an earlier session.")
        async with self._context.as_operator() as connection:
            await connection.execute("select from telemetry.settings for update")
            if (edit := edit_of(form, await read_settings(connection))).settings:
                await write_settings(connection, edit.settings)
        if edit.settings:
            await apply_quota(self._context)
            response = _to_page(f"?days={_days(request)}&saved#settings")
        else:
            response = await self.overview(request, edit, token)
        return _with_cookie(request, response, token) if token else response

    async def overview(self, request: Request, edit: Edit | None = None, cookie: str | None = None) -> Response:
        days, page = _days(request), max(1, _number(request, "page"))
        search = request.query_params.get("household", "").replace("\0", "").strip()
        overview = await read_overview(self._context, days, page, search)
        return self._render(
            request,
            "admin.html",
            422 if edit else 200,
            cookie,
            **vars(overview),
            charts=charts_of(overview, hourly=days == 1),
            days=days,
            page=page,
            per_page=HOUSEHOLDS_PER_PAGE,
            search=search,
            edit=edit or edit_of({}, overview.settings),
            saved="saved" in request.query_params,
        )

    async def turns(self, request: Request) -> Response:
        selection, page = Selection.of(request.query_params), max(1, _number(request, "page"))
        async with self._context.as_operator() as connection:
            await connection.execute("set local jit = off; set local work_mem = '64MB'")
            counts, turns = await selection.counts(connection), await selection.page(connection, page)
            names = await names_of(self._context, connection, [selection.household, *(t.household for t in turns)])
            [stored] = await rows(connection, "select project_url, deleted_before from telemetry.settings", {})
        shown = {"selection": selection, "counts": counts, "turns": turns, "names": names, **stored._asdict()}
        return self._render(request, "turns.html", 200, None, **shown, page=page, per_page=PER_PAGE)

    async def _signed_in(self, request: Request) -> bool:
        return COOKIE in request.cookies and await self._sessions.is_open(request.cookies[COOKIE])

    async def _new_session(self, request: Request, form: Form) -> str:
        client = request.client.host if request.client else ""
        if not _is_current(request, form):
            raise Refusal(403, "That page was out of date. Sign in again.", needs_password=True)
        if not await self._sessions.may_try(client):
            raise Refusal(
                429, f"Too many attempts. Try again in {THROTTLE.seconds // 60} minutes.", needs_password=True
            )
        if not (token := await self._sessions.open(client, form.get("password", ""))):
            raise Refusal(403, "That is not the password.", needs_password=True)
        return token

    def _render(
        self, request: Request, template: str, status: int = 200, cookie: str | None = None, **values: Any
    ) -> Response:
        known = cookie or request.cookies.get(COOKIE)
        cookie = known or new_token()
        html = self._templates.get_template(template).render(csrf=csrf_token(cookie), **values)
        response = HTMLResponse(
            html, status, HEADERS | ({"Retry-After": str(THROTTLE.seconds)} if status == 429 else {})
        )
        # A form from another site comes without the cookie, which must not then be replaced.
        return response if known or template == "refused.html" else _with_cookie(request, response, cookie)


def _is_current(request: Request, form: Form) -> bool:
    """Tells whether the form was served to the holder of this cookie."""
    cookie = request.cookies.get(COOKIE, "")
    return bool(cookie) and hmac.compare_digest(form.get("csrf", "").encode(), csrf_token(cookie).encode())


def _database_down(error: psycopg.Error) -> Refusal:
    log.error("The admin page could not reach the database: %s", type(error).__name__)
    return Refusal(503, DATABASE_DOWN)


def _number(request: Request, name: str) -> int:
    text = request.query_params.get(name, "")
    return int(text) if text.isdecimal() and len(text) < 9 else 0


def _days(request: Request) -> int:
    return days if (days := _number(request, "days")) in PERIODS else 30


def _to_page(query: str = "") -> Response:
    return RedirectResponse(f"/admin{query}", 303, HEADERS)


def _with_cookie(request: Request, response: Response, token: str) -> Response:
    secure = "https" in (request.url.scheme, request.headers.get("x-forwarded-proto"))
    # Lax, so that following a link to the page does not replace the session's cookie with a visitor's.
    response.set_cookie(COOKIE, token, path="/admin", secure=secure, httponly=True, samesite="lax")
    return response
