"""The error that an integration raises when its library is not installed."""

from collections.abc import Iterator
from contextlib import contextmanager

__all__ = ["needs_extra"]


@contextmanager
def needs_extra(extra: str, requirement: str | None = None) -> Iterator[None]:
    """Wrap an integration's imports, so that a failure says what to install.

    `extra` is the name of the integration and of its extra. `requirement` is
    what to ask pip for, if that is not the same name.
    """
    try:
        yield
    except ImportError as error:
        requirement = requirement or extra
        raise type(error)(
            f"padext's {extra} integration needs {requirement}, which could not be imported "
            f'({error}). Run `pip install "{requirement}"`, or install padext with its '
            f'"{extra}" extra: `pip install ".[{extra}]"` in a checkout.',
            name=error.name,
        ) from error
