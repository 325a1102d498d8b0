"""This module detects a server that silently dropped part of a prompt, as Ollama does past its context length."""

from dataclasses import dataclass

from lukre_lab.models.dialects import Prompt, text_of

SMALLEST_CONTEXT = 2000  # tokens; a lower count is a server's own way of counting, such as leaving its cache out
TOKENS_A_WORD = (0.8, 4)  # fewer and more than any tokenizer needs
MOST_COUNTS = 200_000
_counts: dict[int, int] = {}
MEND = "Raise the server's context length (for Ollama, OLLAMA_CONTEXT_LENGTH)"


@dataclass(frozen=True)
class Reading:
    """A reading is how many words were sent, and how many tokens the server says that it read."""

    words: int
    tokens: int

    @classmethod
    def of(cls, prompt: Prompt, tokens: int) -> "Reading":
        contents = (message.get("content") or message for message in prompt.messages)
        texts = (content if isinstance(content, str) else text_of(content) for content in contents)
        return cls(sum(map(_words_in, [text_of(prompt.instructions), *texts])), tokens)


def _words_in(text: str) -> int:
    """Each call repeats the whole chat, so the counts are kept, and the texts are not."""
    if (count := _counts.get(key := hash(text))) is None:
        if len(_counts) >= MOST_COUNTS:
            _counts.clear()
        count = _counts[key] = len(text.replace('"', " ").split())
    return count


def why_cut(now: Reading, before: Reading | None = None, *, counts_truly: bool = False) -> str | None:
    """`before` is the same chat's previous call. `counts_truly`: the server is not one that gives a fixed figure."""
    fewest, most = TOKENS_A_WORD
    if now.tokens < SMALLEST_CONTEXT:
        return None
    if now.tokens < fewest * now.words:
        return f"the server cut the prompt: it read {now.tokens:,} tokens of {now.words:,} words. {MEND}"
    if before is None or (added := now.words - before.words) <= 0:
        return None
    context = (
        before.tokens if counts_truly and now.tokens == before.tokens else 1 << (before.tokens - 1).bit_length()
    )  # context lengths are powers of two
    overflowed = before.tokens + most * added > context >= now.tokens
    counts = now.tokens != before.tokens or context - now.tokens <= 1  # some servers report one figure for ever
    if overflowed and counts and now.tokens - before.tokens < fewest * added / 2:
        grew = f"the chat grew by {added:,} words, and its count went from {before.tokens:,} to {now.tokens:,} tokens"
        return f"the server cut the prompt: {grew}. {MEND}"
    return None
