"""Read Markdown and MyST.

markdown-it finds the blocks. Its paragraph rule is replaced, since a display may start in
mid-paragraph and hold blank lines, or rows that look like list items or underlines.
"""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token
from mdit_py_plugins.colon_fence import colon_fence_plugin
from mdit_py_plugins.front_matter import front_matter_plugin
from mdit_py_plugins.myst_blocks import myst_block_plugin

from ..diagnostics import Problem, Source, Span, limits
from ..diagnostics import messages as say
from .events import Enter, Event, Heading, Leave, Math, Prose, Unreadable
from .scanner import DISPLAY_OPENER, OPENERS, Effect, Scanner

_LOCAL_DIRECTIVES = {"slip", "exercise", "hint", "solution"}
_CODE_DIRECTIVE = re.compile(
    r"code.*|.*include|sourcecode|raw.*|eval-rst|toctree|mermaid|graphviz|doctest|test.*|auto.*"
    r"|parsed-literal|python|r|julia|ojs|bash|dot"
)
_DIRECTIVE = re.compile(r"\{([\w:-]+)\}(.*)")
_OPTIONS = re.compile(r"---\n.*?\n---(?:\n|\Z)|(?:[ ]*:[\w-]+:[^\n]*(?:\n|\Z))*", re.DOTALL)
_NEXT_EQUATION = re.compile(r"(?<=\n)(?=[ ]*\n[ ]*\S)")
_INDENTED_BOX = re.compile(r"[ >]*(?:!!!|\?\?\?\+?|===) ")  # MkDocs' admonitions and tabs
_STARTS_A_DISPLAY = re.compile(rf"^[ >]*(?:\$\$|{DISPLAY_OPENER}|```\{{?math)", re.MULTILINE)

_OPENER = re.compile(
    rf"""(?P<role>\{{math\}}|\$)?(?<!`)(?P<ticks>`{{1,9}})(?!`)
       | (?P<wrapper><script[ ]type="math/tex[^>]*>|\{{%[ ]?katex[^%]*%\}})
       | (?P<comment><!--) | <(?P<html>pre|code|script|style)[\s>] | <h(?P<level>[1-6])[\s>]
       | \\\\(?P<doubled>[\[(]) | {OPENERS}""",
    re.VERBOSE,
)
# No display runs past a heading or a fence, so one lost delimiter spoils one section at most.
_BARRIER = r"^[ >]{0,12}(?:\#{1,6}[ ]|```|:::)"
_UNDERLINE = re.compile(r"(=+|-+)[ \t]*")
_ENTITY = re.compile("&(?:amp|lt|gt|nbsp);")
_SIGN_OF_MATH = r"[\\^_=<>≤≥∈]"


@dataclass(frozen=True)
class _Block:
    """Text from ``row`` of the source on. Its rows have lost their indents and quote marks."""

    source: Source
    text: str
    row: int
    effects: dict[str, Effect]
    depth: int = 0

    def inner(self, text: str, row: int) -> _Block:
        return _Block(self.source, text, self.row + row, self.effects, self.depth + 1)

    def offset(self, row: int, rest_of_row: int) -> int:
        """The offset in the source of what has so many characters after it in its row."""
        row = min(self.row + row, len(self.source.starts) - 1)
        return max(self.source.row_end(row) - rest_of_row, self.source.starts[row])

    def aligned(self, rows: list[str], row: int, cut: int = 0) -> tuple[str, int]:
        """Rows, padded to lie where they do in the source. The last lacks ``cut`` characters."""
        pieces, start = [], self.offset(row, len(rows[0]) + cut * (len(rows) == 1))
        for k, text in enumerate(rows):
            end = self.offset(row + k, cut * (k == len(rows) - 1))
            width = end - (self.offset(row + k - 1, 0) + 1 if k else start)
            text = _ENTITY.sub(lambda entity: html.unescape(entity[0]).rjust(len(entity[0])), text)
            pieces.append(text.lstrip().rjust(width))
        return "\n".join(pieces), start

    def unreadable(self, problem: Problem, row: int) -> Unreadable:
        return Unreadable(
            problem.at(Span(self.offset(row, len(self.source.text)), self.offset(row, 0)))
        )

    def too_deep(self, row: int) -> Unreadable:
        return self.unreadable(say.BLOCKS_TOO_DEEP(limit=limits.BLOCK_NESTING), row)


class _ProseScanner(Scanner):
    """Scans the paragraphs of the text that markdown-it is parsing."""

    def __init__(self, state: StateBlock, block: _Block) -> None:
        super().__init__(state.src, block.effects)
        self.state, self.block = state, block
        self.row_of = Source(state.src).row
        self.lazy_lines_left = 10 * len(state.eMarks)

    def excerpt(self, start: int, end: int) -> tuple[str, int]:
        state, first, last = self.state, self.row_of(start), self.row_of(end)
        rows = [self.text[start : min(end, state.eMarks[first])]]
        for row in range(first + 1, last + 1):
            rows.append(self.text[state.bMarks[row] : min(end, state.eMarks[row])])
        return self.block.aligned(rows, first, state.eMarks[last] - end)

    def underline(self, row: int) -> re.Match[str] | None:
        state = self.state
        if state.sCount[row] < state.blkIndent:
            return None
        start = state.bMarks[row] + state.tShift[row]
        return _UNDERLINE.fullmatch(self.text, start, state.eMarks[row])

    def paragraph_end(self, row: int, end_row: int) -> int:
        """The first row after ``row`` that Markdown does not count to its paragraph."""
        state = self.state
        is_title = _INDENTED_BOX.match(self.text, state.bMarks[row])
        interrupters = state.md.block.ruler.getRules("paragraph")
        for following in range(row + 1, end_row):
            if state.isEmpty(following) or self.underline(following) or is_title:
                return following
            if state.sCount[following] >= 0 and any(
                rule(state, following, end_row, True) for rule in interrupters
            ):
                return following
        return end_row

    def read_paragraph(self, row: int, end_row: int) -> int:
        """Collect the events of one paragraph and return the row after it."""
        ends = self.state.eMarks
        position, stop = self.state.bMarks[row], self.paragraph_end(row, end_row)
        self.events, self.prose_start = [Prose("\n\n")], position + self.state.tShift[row]
        while opener := _OPENER.search(self.text, position, ends[stop - 1]):
            position = self.take(opener, ends[stop - 1], ends[end_row - 1])
            if position > ends[stop - 1]:
                stop = self.paragraph_end(self.row_of(position), end_row)
        self.record(Prose("\n\n"), ends[stop - 1], ends[stop - 1])
        if stop < end_row and (underline := self.underline(stop)):
            # Under a display, dashes are meant as a rule; a heading would end its declarations.
            if stop == row + 1 and not any(getattr(e, "display", False) for e in self.events):
                self.events.insert(0, Heading(1 if "=" in underline[1] else 2))
            return stop + 1
        return stop

    def take(self, opener: re.Match[str], paragraph_end: int, container_end: int) -> int:
        """Deal with one opener and return where to go on."""
        start = opener.end()
        if opener["ticks"]:
            return self.code_span(opener, paragraph_end)
        if opener["wrapper"]:  # as blogs write mathematics
            if not (closer := self.find(r"</script>|\{% ?endkatex ?%\}", start, container_end)):
                return self.formula(opener, None)
            math = self.math(start, closer.start(), "display" in opener[0])
            return self.record(math, opener.start(), closer.end())
        if opener["comment"] or opener["html"]:
            pattern = "-->" if opener["comment"] else f"</{opener['html']}>"
            closer = self.find(pattern, start, container_end)
            return self.record(None, opener.start(), closer.end()) if closer else start
        if opener["level"]:
            self.record(Heading(int(opener["level"])), *opener.span())
        elif opener["definer"]:
            return self.definition(opener)
        elif opener["delimiter"] == "$":
            closer = self.closer(opener, paragraph_end)
            if closer and not self.is_currency(opener, closer):
                return self.formula(opener, closer)
        elif opener["doubled"] or opener["delimiter"] or opener["environment"] or opener["own"]:
            barrier = self.find(_BARRIER, start, container_end)
            limit = barrier.start() if barrier else container_end
            if opener["own"]:
                return self.own_command(opener, limit)
            if opener[0][-1] in "[(":
                return self.bracketed(opener, paragraph_end if "(" in opener[0] else limit)
            return self.formula(opener, self.closer(opener, limit))
        return start

    def code_span(self, opener: re.Match[str], limit: int) -> int:
        start = opener.end()
        closer = self.find(f"(?<!`){opener['ticks']}(?!`)", start, limit)
        if closer is None:
            return start
        dollar_follows = opener["role"] == "$" and self.text.startswith("$", closer.end())
        is_math = opener["role"] == "{math}" or dollar_follows
        math = self.math(start, closer.start(), False) if is_math else None
        return self.record(math, opener.start(), closer.end() + dollar_follows)

    def bracketed(self, opener: re.Match[str], limit: int) -> int:
        r"""``\[`` and ``\(`` are also Markdown's escapes for brackets, as in ``\[1\]``."""
        start = opener.end()
        if opener["doubled"]:
            closer = self.find(r"\\\\\]" if "[" in opener[0] else r"\\\\\)", start, limit)
        else:
            closer = self.closer(opener, limit)
        line_end = self.state.eMarks[self.row_of(start)]
        opens_a_block = line_end - start < 80 and not self.text[start:line_end].strip()
        on_this_line = min(closer.start(), line_end) if closer else line_end
        if opens_a_block or self.find(_SIGN_OF_MATH, start, on_this_line):
            return self.formula(opener, closer)
        if closer and closer.start() > line_end and not self.find(r"[])]", start, line_end):
            return self.formula(opener, closer)
        return start

    def is_currency(self, opener: re.Match[str], closer: re.Match[str]) -> bool:
        """Whether the first of two dollar signs is a price, or otherwise stray."""
        text, start, end = self.text, opener.end(), closer.start()
        after_space, following = text[end - 1].isspace(), text[end + 1 : end + 2]
        if after_space and following == "$":
            return True
        if self.find(_SIGN_OF_MATH, start, end):
            return False
        beside_digit = text[start].isdigit() or text[max(start - 2, 0)].isdigit()
        opens_another = after_space and (following.isalnum() or following == "\\")
        return following.isdigit() or opens_another or (beside_digit and text[end - 1] in " \n(")


def _scanner(state: StateBlock) -> _ProseScanner:
    if "scanner" not in state.env:
        state.env["scanner"] = _ProseScanner(state, state.env["block"])
    scanner: _ProseScanner = state.env["scanner"]
    return scanner


def _paragraph(state: StateBlock, row: int, end_row: int, silent: bool) -> bool:
    scanner = _scanner(state)
    state.parentType, outer = "paragraph", state.parentType
    state.line = scanner.read_paragraph(row, end_row)
    state.parentType = outer
    token = state.push("prose", "", 0)
    token.map, token.meta["events"] = [row, state.line], scanner.events
    return True


def _too_deep(state: StateBlock, row: int, end_row: int, silent: bool) -> bool:
    """Past its own limit on nesting, markdown-it would drop text without a word."""
    if state.level <= 2 * limits.BLOCK_NESTING:  # a list and its item count as a level each
        return False
    state.line = row + 1
    state.push("prose", "", 0).meta["events"] = [state.env["block"].too_deep(row)]
    return True


def _ends_lazy_quote(state: StateBlock, row: int, end_row: int, silent: bool) -> bool:
    """Bound the look-ahead of quotes over lines without ``>``, which is quadratic at worst."""
    scanner = _scanner(state)
    scanner.lazy_lines_left -= silent
    return silent and scanner.lazy_lines_left < 0


@cache
def _parser(front_matter: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": 4 * limits.BLOCK_NESTING})
    parser.use(colon_fence_plugin).use(myst_block_plugin)
    if front_matter:
        parser.use(front_matter_plugin)
    parser.disable(["inline", "text_join", "html_block", "reference", "lheading"])
    rules = parser.block.ruler
    rules.at("paragraph", _paragraph)
    rules.before("code", "too_deep", _too_deep)
    rules.before("paragraph", "ends_lazy_quote", _ends_lazy_quote, {"alt": ["blockquote"]})
    return parser


def _equations(block: _Block, body: str, row: int) -> Iterator[Math]:
    """In a math directive, a blank line separates equations."""
    for tex in [body] if r"\begin" in body else _NEXT_EQUATION.split(body):
        yield Math(*block.aligned(tex.removesuffix("\n").split("\n"), row), True)
        row += tex.count("\n")


def _fence(block: _Block, token: Token, row: int, end_row: int) -> Iterator[Event]:
    info, body = token.info.lstrip(), token.content
    directive = _DIRECTIVE.match(info)
    name, argument = (directive[1], directive[2].lstrip()) if directive else ("", "")
    if info.rstrip() == "math":
        yield Math(*block.aligned(body.removesuffix("\n").split("\n"), row + 1), True)
        return
    if _CODE_DIRECTIVE.fullmatch(name) or (not name and token.type == "fence"):
        unclosed = end_row - row - body.count("\n") < 2
        if unclosed and re.search(rf"\$|{DISPLAY_OPENER}", body):
            yield block.unreadable(say.NEVER_CLOSED(opener=token.markup), row)
        return
    options = _OPTIONS.match(body)
    skipped = options[0] if options else ""
    body, body_row = body[len(skipped) :], row + 1 + skipped.count("\n")
    if name == "math":
        if argument.strip():
            body, body_row = argument + "\n" * (body_row - row) + body, row
        yield from _equations(block, body, body_row)
        return
    inside = [*_words(block, argument, row), *_read(block.inner(body, body_row))]
    inside = [event for event in inside if not isinstance(event, Heading)]
    yield from [Enter(), *inside, Leave()] if name in _LOCAL_DIRECTIVES else inside


def _words(block: _Block, title: str, row: int) -> Iterator[Event]:
    """The events of a title. The stop keeps it from being read as a block or as a display."""
    return _read(block.inner(f". {title}", row)) if title else iter(())


def _read(block: _Block, front_matter: bool = False) -> Iterator[Event]:
    if block.depth > limits.BLOCK_NESTING:
        yield block.too_deep(0)
        return
    rows = block.text.split("\n")
    paragraph_row = 0
    for token in _parser(front_matter).parse(block.text + "\n", {"block": block}):
        row, end_row = token.map or (0, 0)
        if token.type == "prose":
            paragraph_row = row
            yield from token.meta["events"]
        elif token.type == "heading_open":
            yield Heading(int(token.tag[1]))
        elif token.type == "inline":  # the words of a heading
            yield from _words(block, rows[row][rows[row].rfind(token.content) :], row)
        elif token.type in ("fence", "colon_fence"):
            yield from _fence(block, token, row, end_row)
        elif token.type == "code_block" and (
            _INDENTED_BOX.match(rows[paragraph_row]) or _STARTS_A_DISPLAY.search(token.content)
        ):
            yield from _read(block.inner(token.content, row))


def read_markdown(
    source: Source, pieces: list[tuple[str, int]], front_matter: bool = False
) -> list[Event]:
    """The events of pieces of Markdown or MyST, each with its first row in the source."""
    effects: dict[str, Effect] = {}
    blocks = (_Block(source, text, row, effects) for text, row in pieces)
    return [event for block in blocks for event in _read(block, front_matter)]
