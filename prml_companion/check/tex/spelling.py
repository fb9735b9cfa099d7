"""Rewrite raw TeX tokens in one canonical spelling, dropping what is only presentation.

Afterwards braces stand only around the arguments of scripts, fractions, roots and binomials.
Other braces are invisible to a reader, so they group nothing here either.
"""

import re
import unicodedata
from dataclasses import dataclass, field

from ..diagnostics import Problem, Span, limits
from ..diagnostics import messages as say
from ..diagnostics.problems import LimitError
from ..documents.scanner import ALIGNMENTS
from ..documents.words import pattern
from . import vocabulary as words
from .fonts import in_font
from .text import has_relation, prose, text_parts
from .tokens import (
    DOTS,
    Token,
    Tokens,
    error,
    find,
    first_visible,
    inside,
    op,
    skip_blanks,
    span_of,
    spelled,
    tex_argument,
    tex_option,
    trim,
)

_SIDED_BARS = {
    ("l", "|"): r"\lvert",
    ("r", "|"): r"\rvert",
    ("l", r"\|"): r"\lVert",
    ("r", r"\|"): r"\rVert",
    ("m", "|"): r"\mid",
    ("l", "<"): r"\langle",
    ("r", ">"): r"\rangle",
}
_PAIRS = {(":", "="): ":=", ("=", ":"): "=:", ("<", "="): r"\le", (">", "="): r"\ge"}
_PAIRS |= {(r"\not", "="): r"\ne", ("=", "="): "="}
_SUMS = {r"\Sigma": r"\sum", r"\Pi": r"\prod"}
_THOUSANDS = re.compile(r"\\,\d{3}(?!\d)")
_LENGTH = re.compile(r" ?-?[\d.]+ ?[a-z]{2}")
_ONLY_MATH = re.compile(r" ?(\\boldmath ?)?\$[^$]*\$ ?")
_BRACE_ON_THE_LEFT = re.compile(r" ?\\begin\{(array|aligned|matrix|split|gathered)\}")
_NAMED_IN_TEXT = {"d", "T", *words.BARE_WORDS, *words.BARE_CALLS} - {"max", "min"}
_FONT = re.compile(r"^\\(?:[bmv]{1,2}|bs|mbf|tb|ve|ten)$|bf|bold|vec|mat")
_TAKES_LIMITS = (r"\lim", r"\sum", r"\prod", r"\propto", "max", "min")


@dataclass
class Spelled:
    """A row's tokens, and the relations that stood in its labels and its remarks."""

    tokens: list[Token] = field(default_factory=list)
    remarks: list[list[Token]] = field(default_factory=list)


def respell(tokens: Tokens) -> Spelled:
    """The canonical form of a row of macro-free TeX."""
    result = Spelled()
    try:
        if len(tokens) > limits.TOKENS:
            raise say.ROW_TOO_LONG(limit=limits.TOKENS)
        result.tokens = _Respeller(tokens, 0, result.remarks).run()
    except Problem as problem:
        return Spelled(only_relations(tokens, problem))
    return result


def only_relations(tokens: Tokens, problem: Problem) -> list[Token]:
    """The relation signs of a row that cannot be read, with the problem in place of each side."""
    out: list[Token] = []
    depth = 0
    for token in tokens:
        text = words.SYNONYMS.get(token.text, token.text)
        depth += (text == "{") - (text == "}")
        if text in words.RELATIONS and depth <= 0:
            out.append(op(text, token))
        elif out and out[-1].kind == "error":
            out[-1] = out[-1]._replace(span=out[-1].span.to(token.span))
        elif token.kind != "blank" and text != "&" and text not in words.SPACES:
            out.append(error(problem, token.span))
    return out


def _is_sum(tokens: Tokens) -> bool:
    return any(at > 0 for at in find(tokens, ("+", "-"))) and not find(
        tokens, ("|", r"\lvert", r"\|", r"\lVert")
    )


def _without_scripts(tokens: Tokens) -> Token | None:
    """The last token, or the one that carries the scripts at the end."""
    at, depth = len(tokens) - 1, 0
    while at >= max(len(tokens) - 40, 0):
        depth += (tokens[at].text == "}") - (tokens[at].text == "{")
        if not depth and tokens[at].text not in "{^_":
            return tokens[at]
        at -= 1
    return None


class _Respeller:
    def __init__(self, tokens: Tokens, depth: int, remarks: list[list[Token]]) -> None:
        if depth > limits.NESTING:
            raise say.TOO_DEEP(limit=limits.NESTING)
        self.tokens, self.depth, self.remarks = tokens, depth, remarks
        self.at = 0
        self.out: list[Token] = []
        self.environments: list[str] = []  # the open ones: "matrix", "cases", or "" for layout
        self.brace_on_the_left = False

    def run(self) -> list[Token]:
        while self.at < len(self.tokens):
            start = self.at
            try:
                self.step()
            except LimitError:
                raise
            except Problem as problem:  # it spoils the side that it stands in, and no other
                self.at = max(self.at, start + 1)
                self.out.append(error(problem, span_of(self.tokens[start : self.at])))
        return self.out

    def inner(self, tokens: Tokens) -> list[Token]:
        return _Respeller(tokens, self.depth + 1, self.remarks).run()

    def since(self, token: Token) -> Span:
        """From a token to the last one read."""
        return token.span.to(self.tokens[self.at - 1].span)

    def raw_argument(self) -> Tokens:
        argument, self.at = tex_argument(self.tokens, self.at)
        return argument

    def argument(self) -> list[Token]:
        """The next argument; without braces it may be a font command with its own argument."""
        start = self.at = skip_blanks(self.tokens, self.at)
        braced = self.peek() == "{"
        argument = self.raw_argument()
        if not braced and words.SYNONYMS.get(argument[0].text, argument[0].text) == r"\frac":
            self.raw_argument()
            self.raw_argument()
            return self.inner(self.tokens[start : self.at])
        while not braced and (argument[0].text in words.FONTS or argument[0].text in words.TEXT):
            braced = self.peek() == "{"
            argument = self.raw_argument()
            if braced or argument[0].text not in words.FONTS:
                return self.inner(self.tokens[start : self.at])
        return self.inner(argument)

    def rest(self) -> list[Token]:
        rest, self.at = self.tokens[self.at :], len(self.tokens)
        return self.inner(rest)

    def peek(self) -> str:
        at = skip_blanks(self.tokens, self.at)
        return self.tokens[at].text if at < len(self.tokens) else ""

    def ahead(self, count: int = 20) -> str:
        return spelled(self.tokens[self.at : self.at + count])

    def option(self) -> Tokens:
        option, self.at = tex_option(self.tokens, self.at)
        return option or ()

    def skip(self, text: str) -> bool:
        found = self.peek() == text
        if found:
            self.at = skip_blanks(self.tokens, self.at) + 1
        return found

    def step(self) -> None:
        token = self.tokens[self.at]
        if token.text == "{":
            self.out += self.invisible_group()
            return
        self.at += 1
        if token.kind == "blank":
            return
        text = words.SYNONYMS.get(token.text, token.text)
        if text in _SUMS and re.match(r"(\\limits)?_\{ ?\w ?=", self.ahead(8)):
            self.out.append(op(_SUMS[text], token))
        elif text in words.GREEK:
            self.out.append(Token("letter", text, self.since(token)))
        elif text.isalpha() and text.isascii():
            self.letters(token)
        elif text.isalpha() and unicodedata.east_asian_width(text) == "W":
            self.out.append(Token("prose", text, self.since(token)))
        elif text in "0123456789.":
            self.number(token)
        elif text in words.ARITY:
            self.with_arguments(op(text, token))
        elif text[0] == "\\" or text in words.IGNORED or text in words.SPACES:
            self.command(op(text, token))
        elif text == "}":
            raise say.STRAY_BRACE()
        elif self.out and (self.out[-1].text, text) in _PAIRS:
            self.out[-1] = Token("op", _PAIRS[self.out[-1].text, text], self.since(self.out[-1]))
        else:
            self.out.append(op(text, token))

    def invisible_group(self) -> list[Token]:
        r"""Refuse braces such as those of ``\exp{a+b}``, which mean what they do not print."""
        content = self.argument()
        head = _without_scripts(self.out)
        is_function = head is not None and head.kind == "word" and not head.upright
        is_operator = head is not None and head.text in (r"\sum", r"\prod")
        bracketed = not content or inside(content, ("(", "[", r"\{", r"\lvert")) is not None
        runs_on = is_function and not bracketed and self.peek() != "d" and self.letter_follows()
        if head and (runs_on or ((is_function or is_operator) and _is_sum(content))):
            raise say.INVISIBLE_BRACES(name=head.text)
        return content

    def letter_follows(self) -> bool:
        following = self.peek()
        return following.isalpha() or following in words.GREEK or following in words.BOLD

    def labelled(self, token: Token) -> None:
        """A brace with a label. Next to a factor, it may or may not be meant as a bracket."""
        content = self.argument()
        if self.skip("_" if "under" in token.text else "^"):
            label = self.argument()
            if first_visible(label) in words.RELATIONS:
                self.remarks.append([*content, *label])
            elif find(label, words.RELATIONS):
                self.remarks.append(label)
        before = self.out[-1] if self.out else op("+", token)
        binds = before.kind in ("letter", "number") or before.text in (*"-)}", r"\cdot")
        binds &= spelled(content[:1]) not in ("+", "-")
        if _is_sum(content) and (binds or self.letter_follows() or self.peek() in ("(", r"\cdot")):
            raise say.SUM_UNDER_BRACE(brace=token.text)
        self.out += content

    def letters(self, token: Token) -> None:
        """Letters side by side are a product, unless they spell a function's name."""
        run, start = token.text, self.at - 1
        while (following := self.ahead(1)).isalpha() and following.isascii():
            run, self.at = run + following, self.at + 1
        if (run in words.BARE_WORDS and (len(run) > 2 or self.peek())) or (
            run in words.BARE_CALLS and self.peek() in ("(", "[", r"\{", *words.SIZERS)
        ):
            self.out.append(Token("word", run, self.since(token), upright=True))
        else:
            self.out += [item._replace(kind="letter") for item in self.tokens[start : self.at]]

    def number(self, token: Token) -> None:
        start = self.at - 1
        while self.at < len(self.tokens) and self.tokens[self.at].text in "0123456789.":
            self.at += 1
        while _THOUSANDS.match(self.ahead(5)):
            self.at += 4
        text = spelled(self.tokens[start : self.at]).replace(r"\,", "")
        digits = text.rstrip(".")
        if digits:
            self.out.append(Token("number", digits, self.since(token)))
        if digits != text:
            self.out.append(op(DOTS if text.endswith("..") else ".", token))

    def with_arguments(self, token: Token) -> None:
        if token.text in (r"\sqrt", r"\xrightarrow"):
            arguments = [self.inner(self.option()), self.argument()]
        else:
            arguments = [self.argument() for _ in range(words.ARITY[token.text])]
        first = trim([item for item in arguments[0] if item.kind != "space"])
        if token.text == "^" and first and all(item.text == r"\prime" for item in first):
            self.out += [op("'", token)] * len(first)
            return
        if token.text == "^" and spelled(first) in ("T", "-T", "t") and first[-1].upright:
            arguments = [[*first[:-1], op(r"\top", token)]]
        is_label = spelled(first[:-1]) == "*" or re.fullmatch(r"\(.+\)", spelled(first[:-1]))
        if token.text == "^" and spelled(first[-1:]) in ("T", r"\top") and is_label:
            self.emit(token, first[:-1])
            arguments = [[op(r"\top", token)]]
        self.emit(token, *arguments)

    def emit(self, token: Token, *arguments: Tokens) -> None:
        self.out.append(token)
        for argument in arguments:
            self.out += [op("{", token), *argument, op("}", self.tokens[self.at - 1])]

    def command(self, token: Token) -> None:
        text = token.text
        if text in words.SPACES:
            wide = [item.kind for item in self.out[-2:]] == ["space", "space"]
            width = r"\quad" if wide else words.SPACES[text]
            self.out.append(Token("space", width, self.since(token)))
        elif text in words.FONTS:
            self.skip("*")
            if text in (r"\bbox", r"\smash"):
                self.option()
            styled = in_font(token, self.argument())
            self.out += [styled[0]._replace(span=self.since(token))] if len(styled) == 1 else styled
        elif text in words.SWITCHES:
            # TeX would switch to the end of the group, but \rm{Tr} means only its braces.
            content = self.argument() if self.peek() == "{" else self.rest()
            self.out += in_font(op(words.SWITCHES[text], token), content)
        elif text in words.NUMBER_SETS or (text == r"\Re" and spelled(self.out[-1:]) == r"\in"):
            self.out.append(Token("letter", rf"\mathbb{{{text[1]}}}", self.since(token)))
        elif text in words.TEXT:
            self.text(token)
        elif text in words.WORDS:
            self.out.append(Token("word", text[1:], self.since(token)))
        elif text in words.SIZERS:
            self.delimiter(token)
        elif text in words.IGNORED_WITH_ARGUMENT or text == r"\hspace":
            self.skip("*")
            self.option()
            self.raw_argument()
            if text == r"\hspace":
                self.out.append(Token("space", r"\quad", self.since(token)))
        elif text in words.DECORATIONS:
            self.decoration(token)
        elif text in words.BRACES:
            self.labelled(token)
        elif text in words.WRAPPERS:
            self.skip("*")
            left, right = words.WRAPPERS[text]
            self.out += [op(left, token), *self.argument(), op(right, token)]
        elif text in (r"\over", r"\choose"):
            upper, self.out = self.out, []
            self.emit(op(r"\frac" if text == r"\over" else r"\binom", token), upper, self.rest())
        elif text in (r"\begin", r"\end"):
            self.environment(token)
        else:
            self.lone_command(token)

    def lone_command(self, token: Token) -> None:
        text = token.text
        if text in (r"\iint", r"\iiint"):
            self.out.append(op(r"\int", token))
        elif text == r"\dd" or (text in words.DIFFERENTIALS and self.ahead(1) != "{"):
            self.out.append(Token("letter", "d", self.since(token), upright=True))
        elif text in (r"\dv", r"\pdv"):
            self.derivative(token)
        elif text in (r"\ref", r"\eqref"):
            self.out.append(Token("prose", spelled(self.raw_argument()), self.since(token)))
        elif text in (r"\eqno", r"\leqno"):
            self.at = len(self.tokens)
        elif text in words.KERNS and (length := _LENGTH.match(self.ahead())):
            self.at += length.end()
        elif text == r"\MoveEqLeft":
            self.option()
        elif text == r"\xlongequal":
            self.option()
            self.raw_argument()
            self.out.append(op("=", token))
        elif text == r"\vdotswithin":
            self.raw_argument()
            self.out.append(op(DOTS, token))
        elif words.is_a_macro(text):
            self.undefined_macro(token)
        elif text not in words.IGNORED:
            if text == r"\\" and self.ahead(1) == "[" and _LENGTH.match(self.ahead()[1:]):
                self.option()
            self.out.append(token)

    def undefined_macro(self, token: Token) -> None:
        r"""An unknown name; with one letter in braces a font, and with other braces a call."""
        arguments: list[list[Token]] = []
        while self.ahead(1) == "{":
            arguments += filter(None, [self.argument()])
        name = Token("letter", token.text, token.span)
        if token.text in words.TRANSPOSES and arguments:
            self.out += [op("(", token), *arguments[0], op(")", token)]
            self.emit(op("^", token), [op(r"\top", token)])
        elif token.text in words.TRANSPOSES and len(self.tokens) == 1:
            self.out.append(op(r"\top", token))
        elif not arguments:
            self.out.append(name)
        elif [[item.kind for item in own] for own in arguments] == [["letter"]] and _FONT.search(
            token.text
        ):
            self.out.append(arguments[0][0]._replace(bold=True, span=self.since(token)))
        else:
            listed = [item for own in arguments for item in (op(",", token), *own)][1:]
            self.out += [
                name._replace(kind="word", upright=True),
                op("(", token),
                *listed,
                op(")", self.tokens[self.at - 1]),
            ]

    def decoration(self, token: Token) -> None:
        """What is set over or under a symbol is commentary, unless it changes the symbol."""
        self.option()
        note, content = self.raw_argument(), self.argument()
        written, symbol = spelled(note), spelled(content)
        if token.text not in (r"\overset", r"\underset", r"\stackrel"):
            self.out += content
        elif symbol == "=" and re.search("def|triangle|Delta", written):
            self.out.append(Token("op", ":=", self.since(token)))
        elif symbol == "=" and written.strip() == "!":
            self.out.append(Token("op", "=", self.since(token), demanded=True))
        elif symbol == r"\to":
            self.emit(op(r"\xrightarrow", token), (), self.inner(note))
        elif symbol in _TAKES_LIMITS and token.text == r"\underset":
            self.out += content
            self.emit(op("_", token), self.inner(note))
        elif len(content) == 1 and content[0].kind == "letter" and token.text != r"\underset":
            self.out.append(content[0]._replace(text=rf"\overset{{{written}}}{{{symbol}}}"))
        else:
            self.out += content
            if has_relation(note) and find(remark := self.inner(note), words.RELATIONS):
                self.remarks.append(remark)

    def derivative(self, token: Token) -> None:
        r"""The physics package's ``\dv[n]{f}{x}``, ``\dv{x}`` and ``\pdv{f}{x}{y}``."""
        sign = [op(r"\partial", token)]
        power = self.inner(self.option())
        power = power and [op("^", token), op("{", token), *power, op("}", token)]
        arguments = [self.argument()]
        while self.ahead(1) == "{":
            arguments.append(self.argument())
        upper, *variables = arguments if arguments[1:] else [[], *arguments]
        order = [Token("number", str(len(variables)), token.span)] if variables[1:] else power[2:-1]
        lower = [item for variable in variables for item in sign + variable] + power
        self.emit(
            op(r"\frac", token),
            sign + (order and [op("^", token), op("{", token), *order, op("}", token)]),
            lower,
        )
        if upper:
            self.out += [op("(", token), *upper, op(")", token)]

    def delimiter(self, token: Token) -> None:
        bracket = spelled(self.raw_argument())
        bracket = words.SYNONYMS.get(bracket, bracket)
        side = {r"\left": "l", r"\right": "r", r"\middle": "m"}.get(token.text, token.text[-1])
        if not bracket or bracket in words.ARITY or len(bracket) > 20:
            raise say.NO_BRACKET(command=token.text)
        if bracket == r"\{" and self.is_left_brace_alone():
            self.brace_on_the_left = True
        elif bracket != ".":
            self.out.append(
                Token("op", _SIDED_BARS.get((side, bracket), bracket), self.since(token))
            )

    def is_left_brace_alone(self) -> bool:
        """Whether an array follows that has no bracket on its right, as cases have."""
        if not (opening := _BRACE_ON_THE_LEFT.match(self.ahead())):
            return False
        _, _, after = self.ahead(2000).partition(rf"\end{{{opening[1]}}}")
        return after.replace(" ", "").startswith(r"\right.")

    def text(self, token: Token) -> None:
        content = self.raw_argument()
        written = spelled(content)
        word = written.strip().rstrip(".")
        is_name = written == written.strip() or word in _NAMED_IN_TEXT
        is_name |= written == " " + word and self.ahead(1) in ("(", "[")
        if _ONLY_MATH.fullmatch(written):
            math = self.inner(content)
            set_apart = bool(self.out) and self.out[-1].text in (r"\quad", "&")
            self.out += [prose(())] * (set_apart and bool(find(math, words.RELATIONS))) + math
        elif word.lower().strip("().") in words.CONSTANT:
            self.out.append(Token("word", "const", self.since(token), upright=True))
        elif word.isascii() and word.isalnum() and is_name:
            font = r"\mathbf" if token.text == r"\textbf" and len(word) <= 2 else r"\mathrm"
            letters = [item for item in content if item.text not in (" ", ".")]
            self.out += in_font(op(font, token), self.inner(letters))
        elif word:
            self.sentence(content)

    def sentence(self, content: Tokens) -> None:
        """A condition stays in its place, since cases need it; other relations are set aside."""
        spoken: list[Token] = []
        for is_math, part in text_parts(content):
            if is_math:
                spoken += [prose(())] * bool(spoken and spoken[-1].kind != "prose")
                spoken += self.inner(part)
            else:
                spoken.append(prose(part))
        opening = spoken[0].text.strip(" ,") if spoken and spoken[0].kind == "prose" else ""
        if len(spoken) > 1 and pattern("condition").fullmatch(opening):
            self.out += [item for item in spoken if item.text]
            return
        self.out.append(prose(content))
        if find(spoken, words.RELATIONS):
            self.remarks.append(spoken)

    def environment(self, token: Token) -> None:
        name = spelled(self.raw_argument()).rstrip("*")
        token = token._replace(span=self.since(token))
        is_cases = name.endswith("cases")
        if name not in words.MATRICES and name not in ALIGNMENTS and not is_cases:
            raise say.INNER_ENVIRONMENT(name=name)
        kind = "cases" if is_cases else "matrix" if name in words.MATRICES else ""
        bar = [op(r"\lvert" if token.text == r"\begin" else r"\rvert", token)] * (name == "vmatrix")
        if token.text == r"\end":
            kind = self.environments.pop() if self.environments else kind
            self.out += [op(f"\\end{kind}", token), *bar] if kind else []
            return
        if self.ahead(3) in ("[t]", "[b]", "[c]", "[r]", "[l]") and name not in words.MATRICES:
            self.option()
        if name in ("array", "alignat", "alignedat"):
            self.raw_argument()
        self.environments.append("cases" if self.brace_on_the_left else kind)
        self.brace_on_the_left = False
        if self.environments[-1]:
            self.out += [*bar, op(f"\\{self.environments[-1]}", token)]
