"""A progress counter for work that turns out to be slow."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_DELAY_SECONDS = 1.0


@contextmanager
def progress(description: str, unit: str) -> Iterator[Callable[[], object]]:
    """Give a function to call after each unit of work. Only a terminal or notebook shows it."""
    if "ipykernel" not in sys.modules and not (sys.stderr and sys.stderr.isatty()):
        yield lambda: None
        return
    from tqdm import tqdm

    with tqdm(desc=description, unit=f" {unit}", delay=_DELAY_SECONDS, leave=False) as bar:
        yield bar.update
