"""This module holds the admin page's HTTP routes, with their sign-in and CSRF checks."""

import hashlib
import hmac
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Route

from lukre_lab.common.text import counted
from lukre_lab.errors import InputError
from lukre_lab.telemetry.admin.form import GROUPS, read_form, shown
from lukre_lab.telemetry.admin.overview import HOUSEHOLDS_PER_PAGE, charts_of, read_overview, seconds
from lukre_lab.telemetry.context import Context, dollars
from lukre_lab.telemetry.quota import apply_quota, write_settings

SESSION = timedelta(hours=12)
THROTTLE = timedelta(minutes=15)
ATTEMPTS_PER_CLIENT = 5
ATTEMPTS_IN_ALL = 100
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

Form = dict[str, str]


def new_token() -> str:
    return secrets.token_urlsafe(32)


def csrf_token(cookie: str) -> str:
    """Only a page served to the cookie's holder can know it."""
    return hashlib.sha256(f"csrf:{cookie}".encode()).hexdigest()


@dataclass(frozen=True)
class Sessions:
    """This opens, checks and closes the operator's sessions, and limits sign-in attempts."""

    context: Context
    password: str = field(repr=False)

    async def may_try(self, client: str) -> bool:
        """Counts the attempt before the password is looked at, so that guesses in parallel gain nothing."""
        now = self.context.now()
        async with self.context.pool.connection() as connection:
            await connection.execute("lock telemetry.login_attempts in exclusive mode")
            await connection.execute("delete from telemetry.login_attempts where since <= %s", [now - THROTTLE])
            cursor = await connection.execute(
                "insert into telemetry.login_attempts as tried select %s, %s, 1"
                " where (select coalesce(sum(attempts), 0) from telemetry.login_attempts) < %s"
                " on conflict (client) do update set attempts = tried.attempts + 1 where tried.attempts < %s",
                [client, now, ATTEMPTS_IN_ALL, ATTEMPTS_PER_CLIENT],
            )
            return cursor.rowcount == 1

    async def open(self, client: str, password: str) -> str | None:
        """Returns the new session's token, or None for a wrong password."""
        if not hmac.compare_digest(self._digest(password), self._digest(self.password)):
            return None
        token, now = new_token(), self.context.now()
        async with self.context.pool.connection() as connection:
            await connection.execute("delete from telemetry.login_attempts where client = %s", [client])
            await connection.execute("delete from telemetry.admin_sessions where expires_at <= %s", [now])
            await connection.execute(
                "insert into telemetry.admin_sessions values (%s, %s)", [self._digest(token), now + SESSION]
            )
        return token

    async def is_open(self, token: str) -> bool:
        async with self.context.pool.connection() as connection:
            cursor = await connection.execute(
                "select from telemetry.admin_sessions where digest = %s and expires_at > %s",
                [self._digest(token), self.context.now()],
            )
            return cursor.rowcount == 1

    async def close(self, token: str) -> None:
        async with self.context.pool.connection() as connection:
            await connection.execute("delete from telemetry.admin_sessions where digest = %s", [self._digest(token)])

    def _digest(self, text: str) -> bytes:
        """Keyed by the password, so that changing it ends every session."""
        return hmac.digest(self.password.encode(), text.encode(), "sha256")


def admin_routes(context: Context, password: str) -> list[BaseRoute]:
    if not password.strip():
        raise InputError("The admin page needs a password, and the one given is empty.")
    admin = _Admin(context, password)
    return [
        Route("/admin", admin.show),
        Route("/admin/admin.css", lambda _: FileResponse(TEMPLATES / "admin.css")),
        Route("/admin/login", admin.posted(admin.sign_in), methods=["GET", "POST"]),
        Route("/admin/logout", admin.posted(admin.sign_out), methods=["GET", "POST"]),
        Route("/admin/settings", admin.posted(admin.save), methods=["GET", "POST"]),
    ]


class _Admin:
    def __init__(self, context: Context, password: str) -> None:
        self._context = context
        self._sessions = Sessions(context, password)
        self._templates = Environment(loader=FileSystemLoader(TEMPLATES), autoescape=True, undefined=StrictUndefined)
        self._templates.globals.update(dollars=dollars, seconds=seconds, counted=counted, zone=context.timezone)
        self._templates.globals.update(groups=GROUPS, periods=PERIODS, per_page=HOUSEHOLDS_PER_PAGE)

    def posted(self, handle: Callable[[Request, Form], Awaitable[Response]]) -> Callable[..., Awaitable[Response]]:
        """`handle` sees only a small form that one of our own pages sent."""

        async def endpoint(request: Request) -> Response:
            if request.method != "POST":
                return _to_page()
            body = b""
            async for chunk in request.stream():
                if len(body := body + chunk) > MAX_FORM_BYTES:
                    return Response(f"A form may hold {MAX_FORM_BYTES} bytes.", 413, media_type="text/plain")
            form, cookie = dict(parse_qsl(body.decode(errors="replace"))), request.cookies.get(COOKIE, "")
            # Another port of this host can plant a cookie, but the browser says where its form came from.
            own = request.headers.get("sec-fetch-site", "same-origin") == "same-origin"
            if not (own and cookie and hmac.compare_digest(form.get("csrf", "").encode(), csrf_token(cookie).encode())):
                return self._render("refused.html", cookie, 403)
            return await handle(request, form)

        return endpoint

    async def show(self, request: Request) -> Response:
        if not await self._signed_in(request):
            return self._login(request)
        return await self._overview(request)

    async def sign_in(self, request: Request, form: Form) -> Response:
        client = request.client.host if request.client else ""
        if not await self._sessions.may_try(client):
            response = self._login(request, 429, f"Too many attempts. Try again in {THROTTLE.seconds // 60} minutes.")
            response.headers["Retry-After"] = str(THROTTLE.seconds)
            return response
        if not (token := await self._sessions.open(client, form.get("password", ""))):
            return self._login(request, 403, "That is not the password.")
        return _with_cookie(request, _to_page(), token)

    async def sign_out(self, request: Request, _: Form) -> Response:
        await self._sessions.close(request.cookies[COOKIE])
        return _with_cookie(request, _to_page(), new_token())

    async def save(self, request: Request, form: Form) -> Response:
        if not await self._signed_in(request):
            return self._login(request, 403, "Your session had ended, so nothing was saved.")
        settings, errors = read_form(form)
        if not settings:
            return await self._overview(request, form, errors)
        async with self._context.as_operator() as connection:
            await write_settings(connection, settings)
        await apply_quota(self._context)
        return _to_page(f"?days={_days(request)}&saved#settings")

    async def _signed_in(self, request: Request) -> bool:
        return COOKIE in request.cookies and await self._sessions.is_open(request.cookies[COOKIE])

    async def _overview(self, request: Request, typed: Form | None = None, errors: Form | None = None) -> Response:
        days, page = _days(request), max(1, _number(request, "page"))
        household = request.query_params.get("household", "").replace("\0", "").strip()
        overview = await read_overview(self._context, days, page, household)
        return self._render(
            "admin.html",
            request.cookies[COOKIE],
            422 if errors else 200,
            **vars(overview),
            lost=overview.lost_usage,
            charts=charts_of(overview, hourly=days == 1),
            days=days,
            page=page,
            household=household,
            typed=typed or shown(overview.settings),
            errors=errors or {},
            saved="saved" in request.query_params,
        )

    def _login(self, request: Request, status: int = 200, problem: str = "") -> Response:
        if cookie := request.cookies.get(COOKIE):
            return self._render("login.html", cookie, status, problem=problem)
        cookie = new_token()
        return _with_cookie(request, self._render("login.html", cookie, status, problem=problem), cookie)

    def _render(self, template: str, cookie: str, status: int, **values: Any) -> Response:
        html = self._templates.get_template(template).render(csrf=csrf_token(cookie), **values)
        return HTMLResponse(html, status, HEADERS)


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
