"""This module detects a server that silently dropped part of a prompt, as Ollama does past its context length."""

from dataclasses import dataclass

from lukre_lab.models.dialects import Prompt, text_of

SMALLEST_CONTEXT = 2000  # tokens; a lower count is a server's own way of counting, such as leaving its cache out
TOKENS_A_WORD = (0.8, 4)  # fewer and more than any tokenizer needs
MEND = "Raise the server's context length (for Ollama, OLLAMA_CONTEXT_LENGTH)"


@dataclass(frozen=True)
class Reading:
    """A reading is how many words were sent, and how many tokens the server says that it read."""

    words: int
    tokens: int

    @classmethod
    def of(cls, prompt: Prompt, tokens: int) -> "Reading":
        return cls(len(text_of([prompt.instructions, prompt.messages]).replace('"', " ").split()), tokens)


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
