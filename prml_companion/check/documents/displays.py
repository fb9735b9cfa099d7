"""Tell displays from inline formulas by where they stand, as well as by their delimiters.

A paragraph that is one inline formula is a display. ``$$..$$`` inside a sentence is inline, which
is how Jekyll and GitBook write all inline mathematics.
"""

import re
from dataclasses import replace

from .events import Event, Math, Prose

# What may stand around a formula that is still a paragraph of its own.
_MARKUP = r"[ \t*_{}]|<[^<>]*>|\\(?:centerline|centering|noindent|fbox|(?:begin|end)\{center\})"
_PARAGRAPH_ENDED = re.compile(rf"(?:\n[ \t]*\n|\\item|\\begin\{{center\}})(?:\n|{_MARKUP})*\Z")
_PARAGRAPH_ENDS = re.compile(
    rf"(?:[.,;。、]|{_MARKUP})*(?:\(\d[\d.]*\))?\s*?"
    r"(?:\n[ \t]*\n|\\item|\\end\{(?:center|itemize|enumerate)\})"
)
_SENTENCE_SO_FAR = re.compile(r"(?:[^\W\d_]|[,(、|])[ \t*_]*\$\$\Z")
_ESCAPED_BRACE = re.compile(r"\\(\\[{}])")
_WORDS_FOLLOW = re.compile(r"\$\$[ \t*_,;:)、-]*[^\W\d_]|\$\$[.。][ \t]*[^\W\d_]")
_PUNCTUATION_FOLLOWS = re.compile(r"\$\$[ \t]*[.,;:)、。|]")


def with_displays_settled(events: list[Event], text: str, markdown: bool) -> list[Event]:
    """Join neighbouring prose, and correct each formula's ``display``."""
    events = _with_prose_joined(events)
    has_single_dollars = any(isinstance(e, Math) and e.opener == "$" for e in events)
    for at, event in enumerate(events):
        if not isinstance(event, Math):
            continue
        if markdown and 0 < event.tex.count(r"\\{") == event.tex.count(r"\\}"):
            # Escaped for a renderer that strips one backslash before the mathematics is read.
            events[at] = event = replace(event, tex=_ESCAPED_BRACE.sub(r" \1", event.tex))
        if not event.display and _is_a_paragraph(events, at):
            events[at] = replace(event, display=True)
        elif markdown and _is_in_a_sentence(event, text, has_single_dollars):
            events[at] = replace(event, display=False)
    return events


def _with_prose_joined(events: list[Event]) -> list[Event]:
    joined: list[Event] = []
    pieces: list[str] = []
    for event in [*events, None]:
        if isinstance(event, Prose):
            pieces.append(event.text)
            continue
        if words := "".join(pieces):
            joined.append(Prose(words))
        pieces = []
        joined += [event] if event else []
    return joined


def _is_a_paragraph(events: list[Event], at: int) -> bool:
    before = events[at - 1] if at else None
    after = events[at + 1] if at + 1 < len(events) else None
    return (
        isinstance(before, Prose)
        and isinstance(after, Prose)
        and bool(_PARAGRAPH_ENDED.search(before.text[-200:]) and _PARAGRAPH_ENDS.match(after.text))
    )


def _is_in_a_sentence(math: Math, text: str, has_single_dollars: bool) -> bool:
    if math.opener != "$$" or "\n" in math.tex or r"\\" in math.tex:
        return False
    start, end = math.span
    words_before = bool(_SENTENCE_SO_FAR.search(text[max(start - 20, 0) : start]))
    words_after = bool(_WORDS_FOLLOW.match(text, end))
    if has_single_dollars:  # the author has another way to write inline, so may mean a display
        return words_before and words_after
    return words_after or (words_before and bool(_PUNCTUATION_FOLLOWS.match(text, end)))
