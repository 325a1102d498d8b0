"""This module gives a WhatsApp sender one id. Each plugin is installed alone, so both hold this same file."""

PHONE_SERVERS = ("s.whatsapp.net", "c.us")
LID_SERVER = "lid"  # WhatsApp's own id for a person, whose digits are no phone number


def canonical_sender(platform_id: str) -> str:
    """A phone's digits, or `N@lid` until the bridge has learned the phone. Other platforms' ids stay as they are."""
    server = platform_id.partition("@")[2]
    if server not in (*PHONE_SERVERS, LID_SERVER):
        return platform_id
    from gateway.whatsapp_identity import expand_whatsapp_aliases, normalize_whatsapp_identifier

    digits = str(normalize_whatsapp_identifier(platform_id))
    if server != LID_SERVER:
        return digits
    # `canonical_whatsapp_identifier` picks the shortest alias too, but would pass a LID's bare digits for a phone.
    aliases: set[str] = expand_whatsapp_aliases(digits) - {digits}
    return min(aliases, key=lambda alias: (len(alias), alias), default=f"{digits}@{LID_SERVER}")
