"""Read Markdown and MyST.

markdown-it finds the blocks. Its paragraph rule is replaced, since a display may start in
mid-paragraph and hold blank lines, or rows that look like list items or underlines.
"""

import html
import re
from collections.abc import Iterator
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token
from mdit_py_plugins.colon_fence import colon_fence_plugin
from mdit_py_plugins.front_matter import front_matter_plugin
from mdit_py_plugins.myst_blocks import myst_block_plugin

from prml_companion.check.documents.events import Enter, Event, Heading, Leave, Math, Unreadable
from prml_companion.check.documents.limits import MAX_NESTING, TOO_DEEP
from prml_companion.check.documents.scanner import OPENERS, Scanner

_LOCAL_DIRECTIVES = {"slip", "exercise", "hint", "solution"}
_CODE_DIRECTIVE = re.compile(
    r"code.*|.*include|sourcecode|raw.*|eval-rst|toctree|mermaid|graphviz|doctest|test.*|auto.*"
    r"|parsed-literal|python|r|julia|ojs|bash|dot"
)
_DIRECTIVE = re.compile(r"\{([\w:-]+)\}(.*)")
_OPTIONS = re.compile(r"---\n.*?\n---(?:\n|\Z)|(?:[ ]*:[\w-]+:[^\n]*(?:\n|\Z))*", re.DOTALL)
_NEXT_EQUATION = re.compile(r"(?<=\n)(?=[ ]*\n[ ]*[^\s&=+-])")

_OPENER = re.compile(
    rf"""(?P<role>\{{math\}}|\$)?(?<!`)(?P<ticks>`{{1,9}})(?!`)
       | (?P<comment><!--) | <(?P<html>pre|code|script|style)[\s>] | <h(?P<level>[1-6])[\s>]
       | \\\\(?P<doubled>[\[(]) | {OPENERS}""",
    re.VERBOSE,
)
# No display runs past a heading or a fence, so one lost delimiter spoils one section at most.
_BARRIER = r"^[ >]{0,12}(?:\#{1,6}[ ]|```|:::)"
_UNDERLINE = re.compile(r"(=+|-+)[ \t]*")
_ENTITY = re.compile("&(?:amp|lt|gt|nbsp);")
_SIGN_OF_MATH = r"[\\^_=<>≤≥∈]"


class _ProseScanner(Scanner):
    """Scans the paragraphs of the text that markdown-it is parsing."""

    def __init__(self, state: StateBlock, first_line: int) -> None:
        super().__init__(state.src, first_line)
        self.state = state
        self.lazy_lines_left = 10 * len(self.newlines)

    def source(self, start: int, end: int) -> str:
        state, first = self.state, self.row_of(start)
        rows = [self.text[start : min(end, state.eMarks[first])]]
        for row in range(first + 1, self.row_of(end) + 1):
            rows.append(self.text[state.bMarks[row] : min(end, state.eMarks[row])])
        return _ENTITY.sub(lambda entity: html.unescape(entity[0]), "\n".join(rows))

    def underline(self, row: int) -> re.Match[str] | None:
        state = self.state
        if state.sCount[row] < state.blkIndent:
            return None
        start = state.bMarks[row] + state.tShift[row]
        return _UNDERLINE.fullmatch(self.text, start, state.eMarks[row])

    def paragraph_end(self, row: int, end_row: int) -> int:
        """The first row after ``row`` that Markdown does not count to its paragraph."""
        state = self.state
        interrupters = state.md.block.ruler.getRules("paragraph")
        for following in range(row + 1, end_row):
            if state.isEmpty(following) or self.underline(following):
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
        while opener := _OPENER.search(self.text, position, ends[stop - 1]):
            position = self.take(opener, ends[stop - 1], ends[end_row - 1])
            if position > ends[stop - 1]:
                stop = self.paragraph_end(self.row_of(position), end_row)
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
        if opener["comment"] or opener["html"]:
            pattern = "-->" if opener["comment"] else f"</{opener['html']}>"
            closer = self.find(pattern, start, container_end)
            return closer.end() if closer else start
        if opener["level"]:
            self.events.append(Heading(int(opener["level"])))
        elif opener["definer"]:
            return self.definition(opener)
        elif opener["delimiter"] == "$":
            closer = self.closer(opener, paragraph_end)
            if closer and not self.is_currency(opener, closer):
                return self.formula(opener, closer)
        elif opener["doubled"] or opener["delimiter"] or opener["environment"]:
            barrier = self.find(_BARRIER, start, container_end)
            limit = barrier.start() if barrier else container_end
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
        if opener["role"] == "{math}" or dollar_follows:
            self.events.append(Math(self.source(start, closer.start()), self.line_of(start), False))
        return closer.end() + dollar_follows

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
        state.env["scanner"] = _ProseScanner(state, state.env["first_line"])
    scanner: _ProseScanner = state.env["scanner"]
    return scanner


def _paragraph(state: StateBlock, row: int, end_row: int, silent: bool) -> bool:
    scanner = _scanner(state)
    scanner.events = []
    state.parentType, outer = "paragraph", state.parentType
    state.line = scanner.read_paragraph(row, end_row)
    state.parentType = outer
    state.push("prose", "", 0).meta["events"] = scanner.events
    return True


def _too_deep(state: StateBlock, row: int, end_row: int, silent: bool) -> bool:
    """Past its own limit on nesting, markdown-it would drop text without a word."""
    if state.level <= 2 * MAX_NESTING:  # a list and its item count as a level each
        return False
    state.line = row + 1
    state.push("prose", "", 0).meta["events"] = [
        Unreadable(TOO_DEEP, state.env["first_line"] + row)
    ]
    return True


def _ends_lazy_quote(state: StateBlock, row: int, end_row: int, silent: bool) -> bool:
    """Bound the look-ahead of quotes over lines without ``>``, which is quadratic at worst."""
    scanner = _scanner(state)
    scanner.lazy_lines_left -= silent
    return silent and scanner.lazy_lines_left < 0


@cache
def _parser(front_matter: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": 4 * MAX_NESTING})
    parser.use(colon_fence_plugin).use(myst_block_plugin)
    if front_matter:
        parser.use(front_matter_plugin)
    parser.disable(["inline", "text_join", "html_block", "reference", "lheading"])
    rules = parser.block.ruler
    rules.at("paragraph", _paragraph)
    rules.before("code", "too_deep", _too_deep)
    rules.before("paragraph", "ends_lazy_quote", _ends_lazy_quote, {"alt": ["blockquote"]})
    return parser


def _equations(body: str, line: int) -> Iterator[Math]:
    """In a math directive, a blank line separates equations."""
    for tex in [body] if r"\begin" in body else _NEXT_EQUATION.split(body):
        yield Math(tex, line, True)
        line += tex.count("\n")


def _fence(token: Token, line: int, depth: int) -> Iterator[Event]:
    info, body = token.info.strip(), token.content
    directive = _DIRECTIVE.match(info)
    name, argument = (directive[1], directive[2].strip()) if directive else ("", "")
    if info == "math":
        yield Math(body, line + 1, True)
        return
    if _CODE_DIRECTIVE.fullmatch(name) or (not name and token.type == "fence"):
        return
    options = _OPTIONS.match(body)
    skipped = options[0] if options else ""
    body, body_line = body[len(skipped) :], line + 1 + skipped.count("\n")
    if name == "math":
        if argument:
            body, body_line = argument + "\n" * (body_line - line) + body, line
        yield from _equations(body, body_line)
    elif depth >= MAX_NESTING:
        yield Unreadable(TOO_DEEP, line)
    else:
        inside = [*_read(argument, line, depth + 1), *_read(body, body_line, depth + 1)]
        inside = [event for event in inside if not isinstance(event, Heading)]
        yield from [Enter(), *inside, Leave()] if name in _LOCAL_DIRECTIVES else inside


def _read(text: str, first_line: int, depth: int, front_matter: bool = False) -> Iterator[Event]:
    for token in _parser(front_matter).parse(text + "\n", {"first_line": first_line}):
        line = first_line + (token.map[0] if token.map else 0)
        if token.type == "prose":
            yield from token.meta["events"]
        elif token.type == "heading_open":
            yield Heading(int(token.tag[1]))
        elif token.type == "inline" and depth < MAX_NESTING:  # the words of a heading
            yield from _read(f". {token.content}", line, depth + 1)
        elif token.type in ("fence", "colon_fence"):
            yield from _fence(token, line, depth)


def read_markdown(text: str, first_line: int = 1, *, front_matter: bool = True) -> list[Event]:
    """The events of Markdown or MyST text that starts on ``first_line`` of its file."""
    return list(_read(text, first_line, 0, front_matter))
