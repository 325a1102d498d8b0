"""Identifiers that are not mostly digits: e-mails, WhatsApp ids, random Pix keys, payment links and API keys."""

import re

from lukre_lab.common.masking.members import Members, national_number
from lukre_lab.common.masking.page import Page

_WHATSAPP = re.compile(r"(?<![\d+])\+?\d[\d:-]{4,40}+@(?:s\.whatsapp\.net|[cg]\.us|lid)\b")
_PROVIDER = r"(?:gmail|hotmail|outlook|yahoo|icloud|uol|bol)\b"
_EMAIL = re.compile(
    r"[\w.+%-](?<![\w.+%-].)[\w.+%-]*+(?:@[\w-]++(?:\.[a-z][a-z0-9-]*+)++"
    rf"|(?: ponto \w++){{0,3}}+(?: ?@ ?| arroba | ?[(\[](?:at|arroba)[)\]] ?)"
    rf"(?:[\w-]++(?:(?: ?\. ?| ponto |,)(?:com|br|net|org)\b)++|{_PROVIDER}))"
)
UUID = re.compile(r"[0-9a-f]{8}(?:[-\s]{1,2}[0-9a-f]{4}){3}[-\s]{1,2}[0-9a-f]{12}")
_BARE_KEY = re.compile(r"[^\n]{0,30}?\b([0-9a-f]{32})\b")
_LINK = re.compile(r"(?<![\w./-])(?:https?://)?[\w-]++(?:\.[\w-]++)++/[^\s\"'<>\x00]*[\w=]")
_PAYMENT = re.compile(r"(?<![a-z])(?:pix|qr|cobv?\b|cobrar|pagar\b)")
_TOKEN = re.compile(r"(?<![\w+-])[\w+-]{12}[\w+-]*+(?:(?<=[\w-]{12})\.[\w-]{8,}+){0,2}+=*+", re.ASCII)
_VENDORS_KEY = re.compile(r"(?:[spr]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|hf_|AKIA|AIza|eyJ|APP_USR-).{10,}")
_CASE_CHANGE = re.compile(r"[a-z][A-Z0-9]|[0-9][A-Za-z]")
_MACHINES_ID = re.compile(
    r"(?:call|toolu|chatcmpl)[_-](?!\d{10,13}\b)(?=[\w-]{0,40}\d|\w{20})[\w-]++|(?:fc|resp|msg|req|gen)[_-][\w-]{24,}+"
    r"|(?<![a-z0-9])(?:(?=[0-9a-f]{16}|[0-9a-f]{8,13}\b)(?=[0-9a-f]{0,63}\d[a-f]++\d)[0-9a-f]++(?![a-z0-9])"
    r"|20\d{6}[-_]\d{6}(?:[-_][0-9a-f]{1,8})?\b|(?<=[a-z]-)\d(?:-\d)?-20[23]\d{5}\b"  # runs and models, by date
    r"|127\.0\.0\.1(?::\d{1,5})?\b)"
)
_AFTER_ID = re.compile(r"(?:\b|call_)id[\"']?[:=] ?[\"']?\Z")
_LINK_WORDS = frozenset({"pix", "qr", "qrcode", "qrpix", "qrcodepix", "cob", "cobv", "cobrar", "pagar"})


def find_handles(page: Page, members: Members) -> None:
    if "/" in page.text and page.words & _LINK_WORDS:
        for match in _LINK.finditer(page.shadow):
            if _PAYMENT.search(match[0]):
                page.take(*match.span(), "PIX")
    if "@" in page.text:
        for match in _WHATSAPP.finditer(page.shadow):
            phone = national_number(match[0]) or match[0]
            page.take(*match.span(), "PHONE", members.phones.get(phone, phone))
    if "@" in page.text or "arroba" in page.words or "at" in page.words:
        for match in _EMAIL.finditer(page.shadow):
            page.take(*match.span(), "EMAIL")
    for match in UUID.finditer(page.shadow):
        page.take(*match.span(), "PIX", re.sub(r"\W", "", match[0]))
    shadow = page.shadow
    for _, _, end in page.places_of({"pix", "chave", "aleatoria"}):
        if key := _BARE_KEY.match(shadow, end):
            page.take(*key.span(1), "PIX")


def find_tokens(page: Page, is_id: bool) -> None:
    """Takes what looks drawn at random, but leaves the ids and digests that join a trace's parts."""
    shadow = page.shadow
    for match in _TOKEN.finditer(shadow):
        start, end = match.span()
        written = page.text[start:end]
        if _VENDORS_KEY.match(written) and not (written.islower() and written.replace("_", "").isalpha()):
            page.take(start, end, "SECRET", written)
        elif end - start >= 20 and _looks_random(written) and not _MACHINES_ID.match(match[0]):
            if is_id or _AFTER_ID.search(shadow, max(start - 12, 0), start):
                page.leave(start, end)
            else:
                page.take(start, end, "SECRET", written)
    for match in _MACHINES_ID.finditer(page.shadow):
        if not (match[0].isalnum() and page.text[match.start() : match.end()] != match[0]):  # digests have no capitals
            page.leave(*match.span())


def _looks_random(token: str) -> bool:
    if token.islower() or token.isupper() or not any(map(str.isdigit, token)):
        return False
    return len(_CASE_CHANGE.findall(token)) >= 5 and max(map(len, re.split("[-_]", token))) >= 14
