"""This module hands Hermes what a real chat would have: media files, an earlier conversation, and days gone by."""

import base64
import os
import re
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import date, datetime, time
from pathlib import Path
from typing import Any

import hermes_time
from gateway.platforms import base

_transcripts: dict[str, str] = {}  # by the path of a voice note
_last_days: dict[str, date] = {}  # by session


def media_of(body: dict[str, Any]) -> dict[str, Any]:
    """Returns the fields of a message event, as Hermes' WhatsApp adapter fills them."""
    if body["voice"]:
        descriptor, path = tempfile.mkstemp(".ogg")
        os.close(descriptor)
        _transcripts[path] = body["text"]
        return {"text": "", "message_type": base.MessageType.VOICE, "media_urls": [path], "media_types": ["audio/ogg"]}
    if not (attachment := body.get("attachment")):
        return {"text": body["text"]}
    content, is_photo = base64.b64decode(attachment["content"]), attachment["media_type"].startswith("image/")
    if is_photo:
        cached = Path(base.cache_image_from_bytes(content, Path(attachment["stored_name"]).suffix))
    else:
        cached = Path(base.cache_document_from_bytes(content, attachment["name"]))
    # The model sees the path, so its random part is made the same in every trial.
    kept = cached.replace(cached.with_name(re.sub("[0-9a-f]{12}", attachment["sha256"][:12], cached.name, count=1)))
    kind = base.MessageType.PHOTO if is_photo else base.MessageType.DOCUMENT
    media = {"message_type": kind, "media_urls": [str(kept)], "media_types": [attachment["media_type"]]}
    return {"text": body["text"], **media}


def transcribe_from_the_case() -> None:
    from tools import transcription_tools

    def transcribe(path: str, *_: Any, **__: Any) -> dict[str, Any]:
        return {"success": True, "transcript": _transcripts.pop(path), "provider": "lab"}

    transcription_tools.transcribe_audio  # noqa: B018 - raises AttributeError in a Hermes that has none
    transcription_tools.transcribe_audio = transcribe


def seed(gateway: Any, earlier: Iterable[list[str]], source_of: Callable[[str, str], Any]) -> None:
    """Stores each earlier turn in the session where Hermes would have put it."""
    sessions: dict[str, str] = {}
    messages: dict[str, list[dict[str, str]]] = defaultdict(list)
    is_shared = not gateway.config.group_sessions_per_user
    for sender, name, say, reply in earlier:
        if sender not in sessions:
            source = source_of(sender, name)
            sessions[sender] = gateway.session_store.get_or_create_session(source).session_id
        text = f"[{name}] {say}" if is_shared and source.chat_type == "group" else say
        messages[sessions[sender]] += [{"role": "user", "content": text}, {"role": "assistant", "content": reply}]
    for session, chat in messages.items():
        if gateway.session_store.rewrite_transcript(session, chat) is False:
            raise RuntimeError("Hermes did not store the chat's history")


def let_days_pass(gateway: Any, source: Any, today: date) -> None:
    """Ages the session, so that a profile which resets idle chats does so here too."""
    key = gateway._session_key_for_source(source)
    if (last := _last_days.setdefault(key, today)) != today:
        gateway.session_store.get_or_create_session(source).updated_at -= today - last
        _last_days[key] = today


def noon_of(today: date) -> datetime:
    """A profile may show the model each message's time."""
    return datetime.combine(today, time(12), hermes_time.now().tzinfo)
