"""These rules find identifiers that are not mostly digits: e-mails, WhatsApp ids, Pix keys and codes, links and API
keys.
"""

import re
from collections.abc import Iterator

from lukre_lab.common.masking.members import Members, national_number
from lukre_lab.common.masking.page import Page
from lukre_lab.common.masking.vocabulary import is_ordinary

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
_LONGEST = 600  # the standard allows 512 characters


def find_handles(page: Page, members: Members) -> None:
    if "/" in page.text and page.words & _LINK_WORDS:
        for match in _LINK.finditer(page.folded):
            if _PAYMENT.search(match[0]):
                page.take(*match.span(), "PIX")
    if "@" in page.text:
        for match in _WHATSAPP.finditer(page.folded):
            phone = national_number(match[0]) or match[0]
            page.take(*match.span(), "PHONE", members.phones.get(phone, phone))
    if "@" in page.text or "arroba" in page.words or "at" in page.words:
        for match in _EMAIL.finditer(page.folded):
            page.take(*match.span(), "EMAIL")
    for match in UUID.finditer(page.folded):
        page.take(*match.span(), "PIX", re.sub(r"\W", "", match[0]))
    folded = page.folded
    for _, _, end in page.places_of({"pix", "chave", "aleatoria"}):
        if key := _BARE_KEY.match(folded, end):
            page.take(*key.span(1), "PIX")


def find_tokens(page: Page, is_id: bool) -> None:
    """Takes what looks drawn at random, but leaves the ids and digests that join a trace's parts."""
    folded = page.folded
    for match in _TOKEN.finditer(folded):
        start, end = match.span()
        written = page.text[start:end]
        if _VENDORS_KEY.match(written) and not (written.islower() and written.replace("_", "").isalpha()):
            page.take(start, end, "SECRET", written)
        elif end - start >= 20 and _looks_random(written) and not _MACHINES_ID.match(match[0]):
            if is_id or _AFTER_ID.search(folded, max(start - 12, 0), start):
                page.leave(start, end)
            else:
                page.take(start, end, "SECRET", written)
    for match in _MACHINES_ID.finditer(page.folded):
        if not (match[0].isalnum() and page.text[match.start() : match.end()] != match[0]):  # digests have no capitals
            page.leave(*match.span())


def _looks_random(token: str) -> bool:
    if token.islower() or token.isupper() or not any(map(str.isdigit, token)):
        return False
    return len(_CASE_CHANGE.findall(token)) >= 5 and max(map(len, re.split("[-_]", token))) >= 14


def _wrapped(*characters: str) -> str:
    return r"\s{0,4}+".join(characters)


_SCHEME = _wrapped(*map(re.escape, "br.gov.bcb.pix"))
_LANDMARK = re.compile(rf"{_SCHEME}(?=\s{{0,4}}\d)|{_wrapped(*'0014')}\s{{0,4}}{_SCHEME}|{_wrapped(*'5802br59')}")
_OPENING = re.compile(_wrapped(*"000201"))
_CHECKSUM = re.compile(_wrapped(*"6304", *["[0-9a-z]"] * 4))
_COUNTRY = re.compile(_wrapped(*"5802br"))
_AMOUNT = re.compile(r"530398654\d\d(\d{1,10}[.,]\d\d?(?=5[58]0)|\d{1,10}[.,]\d\d|\d{1,7}(?=5802))")
_PIECE = re.compile(r'\s{0,4}+([^\s"\x00]++)')
_LAST_PIECE = re.compile(r"(?<![\w.@+*/-])[\w.@+*/-]*+\Z")
_PRICE = re.compile(r"r?\$.*|\d{1,4}(?:[.,/]\d{1,4}){0,2}\W?")


def pix_codes(folded: str) -> Iterator[tuple[int, int]]:
    done = 0
    while landmark := _LANDMARK.search(folded, done):
        earliest = max(landmark.start() - 200, done)
        earliest = max(earliest, folded.rfind("\0", earliest, landmark.start()) + 1)
        opening = _OPENING.search(folded, earliest, landmark.start())
        opening = opening or _LAST_PIECE.search(folded, earliest, landmark.start())
        done = _end(folded, landmark)
        yield opening.start() if opening else earliest, done


def _end(folded: str, landmark: re.Match[str]) -> int:
    limit = landmark.end() + _LONGEST
    if (claimed := folded.find("\0", landmark.end(), limit)) >= 0:
        limit = claimed
    # Keys and transaction ids can hold "6304" too: the checksum comes after the country and ends a word.
    country = _COUNTRY.search(folded, landmark.start(), limit)
    position = end = (country or landmark).end()
    first = None
    while checksum := _CHECKSUM.search(folded, position, limit):
        if not folded[checksum.end() : checksum.end() + 1].isalnum():
            return checksum.end()
        first, position = first or checksum, checksum.start() + 1
    if first and country:
        return first.end()
    # A cut code goes on until the sentence does.
    while piece := _PIECE.match(folded, end, limit):
        if piece.start(1) > end and (_PRICE.fullmatch(piece[1]) or (len(piece[1]) > 3 and is_ordinary(piece[1]))):
            break
        end = piece.end()
    return end


def find_pix_codes(page: Page) -> None:
    folded = page.folded
    for start, end in pix_codes(folded):
        code = "".join(folded[start:end].split())
        amount = _AMOUNT.search(code)
        page.take(start, end, "PIX", code, f" {amount[1]}" if amount else "")
