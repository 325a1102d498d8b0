"""Which of the lab's changes to Hermes' internals fitted this version of it. A run records them."""

from collections.abc import Callable

applied: dict[str, bool] = {}


def apply(patch: Callable[..., None], *arguments: object) -> None:
    try:
        patch(*arguments)
    except (ImportError, AttributeError):
        applied[patch.__name__] = False
    else:
        applied[patch.__name__] = True


def replace(owner: object, name: str, value: object) -> None:
    """Raises AttributeError where a plain assignment would add a name that nothing reads."""
    getattr(owner, name)
    setattr(owner, name, value)
