"""Rewrite raw TeX tokens in one canonical spelling, dropping what is only presentation.

Afterwards braces stand only around the arguments of scripts, fractions, roots and binomials.
Other braces are invisible to a reader, so they group nothing here either.
"""

import re
import unicodedata

from . import limits
from . import vocabulary as words
from .errors import CheckError, LimitError
from .fonts import in_font
from .rows import ALIGNMENTS
from .tokens import (
    DOTS,
    Token,
    Tokens,
    find,
    inside,
    lex,
    op,
    skip_blanks,
    spelled,
    split,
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
_STATES_MATH = re.compile(rf"[ ,]*(?:{words.CONDITION}|{words.EXPLANATION}) ?\$")
_LENGTH = re.compile(r" ?-?[\d.]+ ?[a-z]{2}")
_ONLY_MATH = re.compile(r" ?(\\boldmath ?)?\$[^$]*\$ ?")
_BRACE_ON_THE_LEFT = re.compile(r" ?\\begin\{(array|aligned|matrix|split|gathered)\}")
_NAMED_IN_TEXT = {"d", "T", *words.BARE_WORDS, *words.BARE_CALLS} - {"max", "min"}
_TAKES_LIMITS = (r"\lim", r"\sum", r"\prod", r"\propto", "max", "min")


def respell(tokens: Tokens, depth: int = 0) -> list[Token]:
    """The canonical form of macro-free TeX."""
    if depth > limits.NESTING:
        raise LimitError(f"groups are nested more than {limits.NESTING} deep")
    respeller = _Respeller(tokens, depth + 1)
    try:
        return respeller.run()
    except CheckError as error:
        # A broken step of a chain becomes a side that cannot be parsed; the others are judged.
        start = [token for token in respeller.out if token.kind != "space" and token.text != "&"]
        if depth or spelled(start[:1]) != "=":
            raise
        return [start[0], op(f"the step ({error})", start[0])]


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
    def __init__(self, tokens: Tokens, depth: int) -> None:
        self.tokens, self.depth = tokens, depth
        self.at = 0
        self.out: list[Token] = []
        self.environments: list[str] = []  # the open ones: "matrix", "cases", or "" for layout
        self.brace_on_the_left = False

    def run(self) -> list[Token]:
        while self.at < len(self.tokens):
            self.step()
        return self.out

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
            return respell(self.tokens[start : self.at], self.depth)
        while not braced and (argument[0].text in words.FONTS or argument[0].text in words.TEXT):
            braced = self.peek() == "{"
            argument = self.raw_argument()
            if braced or argument[0].text not in words.FONTS:
                return respell(self.tokens[start : self.at], self.depth)
        return respell(argument, self.depth)

    def rest(self) -> list[Token]:
        rest, self.at = self.tokens[self.at :], len(self.tokens)
        return respell(rest, self.depth)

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
            self.out.append(Token("letter", text, token.line, token.row))
        elif text.isalpha() and text.isascii():
            self.letters(token)
        elif text.isalpha() and unicodedata.east_asian_width(text) == "W":
            self.out.append(Token("prose", text, token.line, token.row))
        elif text in "0123456789.":
            self.number(token)
        elif text in words.ARITY:
            self.with_arguments(op(text, token))
        elif text[0] == "\\" or text in words.IGNORED or text in words.SPACES:
            self.command(op(text, token))
        elif text == "}":
            raise CheckError("unbalanced braces: a } closes nothing")
        elif self.out and (self.out[-1].text, text) in _PAIRS:
            self.out[-1] = op(_PAIRS[self.out[-1].text, text], token)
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
            raise CheckError(
                f"the braces after {head.text} are not printed, so it has two readings; "
                "use brackets"
            )
        return content

    def letter_follows(self) -> bool:
        following = self.peek()
        return following.isalpha() or following in words.GREEK or following in words.BOLD

    def labelled(self, token: Token) -> None:
        """A brace with a label. Next to a factor, it may or may not be meant as a bracket."""
        content = self.argument()
        if self.skip("_" if "under" in token.text else "^"):
            self.raw_argument()
            if self.tokens[self.at - 1].text in words.FONTS | words.TEXT:
                self.raw_argument()
        before = self.out[-1] if self.out else op("+", token)
        binds = before.kind in ("letter", "number") or before.text in (*"-)}", r"\cdot")
        binds &= spelled(content[:1]) not in ("+", "-")
        if _is_sum(content) and (binds or self.letter_follows() or self.peek() in ("(", r"\cdot")):
            raise CheckError(f"a sum in {token.text} has two readings here; add brackets")
        self.out += content

    def letters(self, token: Token) -> None:
        """Letters side by side are a product, unless they spell a function's name."""
        run = token.text
        while (following := self.ahead(1)).isalpha() and following.isascii():
            run, self.at = run + following, self.at + 1
        if (run in words.BARE_WORDS and (len(run) > 2 or self.peek())) or (
            run in words.BARE_CALLS and self.peek() in ("(", "[", r"\{", *words.SIZERS)
        ):
            self.out.append(Token("word", run, token.line, token.row, upright=True))
        else:
            self.out += [Token("letter", letter, token.line, token.row) for letter in run]

    def number(self, token: Token) -> None:
        start = self.at - 1
        while self.at < len(self.tokens) and self.tokens[self.at].text in "0123456789.":
            self.at += 1
        while _THOUSANDS.match(self.ahead(5)):
            self.at += 4
        text = spelled(self.tokens[start : self.at]).replace(r"\,", "")
        digits = text.rstrip(".")
        if digits:
            self.out.append(Token("number", digits, token.line, token.row))
        if digits != text:
            self.out.append(op(DOTS if text.endswith("..") else ".", token))

    def with_arguments(self, token: Token) -> None:
        if token.text in (r"\sqrt", r"\xrightarrow"):
            arguments = [respell(self.option(), self.depth), self.argument()]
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
            self.out += [op("{", token), *argument, op("}", token)]

    def command(self, token: Token) -> None:
        text = token.text
        if text in words.SPACES:
            wide = [item.kind for item in self.out[-2:]] == ["space", "space"]
            width = r"\quad" if wide else words.SPACES[text]
            self.out.append(Token("space", width, token.line, token.row))
        elif text in words.FONTS:
            self.skip("*")
            if text in (r"\bbox", r"\smash"):
                self.option()
            self.out += in_font(token, self.argument())
        elif text in words.SWITCHES:
            # TeX would switch to the end of the group, but \rm{Tr} means only its braces.
            content = self.argument() if self.peek() == "{" else self.rest()
            self.out += in_font(op(words.SWITCHES[text], token), content)
        elif text in words.NUMBER_SETS or (text == r"\Re" and spelled(self.out[-1:]) == r"\in"):
            self.out.append(Token("letter", rf"\mathbb{{{text[1]}}}", token.line, token.row))
        elif text in words.TEXT:
            self.text(token)
        elif text in words.WORDS:
            self.out.append(Token("word", text[1:], token.line, token.row))
        elif text in words.SIZERS:
            self.delimiter(token)
        elif text in words.IGNORED_WITH_ARGUMENT or text == r"\hspace":
            self.skip("*")
            self.option()
            self.raw_argument()
            if text == r"\hspace":
                self.out.append(Token("space", r"\quad", token.line, token.row))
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
        elif text == r"\dd":
            self.out.append(Token("letter", "d", token.line, token.row, upright=True))
        elif text in (r"\dv", r"\pdv"):
            self.derivative(token)
        elif text in (r"\ref", r"\eqref"):
            self.out.append(Token("prose", spelled(self.raw_argument()), token.line, token.row))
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
        elif text not in words.IGNORED:
            if text == r"\\" and self.ahead(1) == "[" and _LENGTH.match(self.ahead()[1:]):
                self.option()
            self.out.append(token)

    def decoration(self, token: Token) -> None:
        """What is set over or under a symbol is commentary, unless it changes the symbol."""
        self.option()
        note, content = self.raw_argument(), self.argument()
        written, symbol = spelled(note), spelled(content)
        if token.text not in (r"\overset", r"\underset", r"\stackrel"):
            self.out += content
        elif symbol == "=" and re.search("def|triangle|Delta", written):
            self.out.append(op(":=", token))
        elif symbol == r"\to":
            self.emit(op(r"\xrightarrow", token), (), respell(note, self.depth))
        elif symbol in _TAKES_LIMITS and token.text == r"\underset":
            self.out += content
            self.emit(op("_", token), respell(note, self.depth))
        elif len(content) == 1 and content[0].kind == "letter" and token.text != r"\underset":
            self.out.append(content[0]._replace(text=rf"\overset{{{written}}}{{{symbol}}}"))
        else:
            self.out += content

    def derivative(self, token: Token) -> None:
        r"""The physics package's ``\dv[n]{f}{x}`` and ``\dv{x}``."""
        sign = [op(r"\partial", token)]
        power = respell(self.option(), self.depth)
        power = power and [op("^", token), op("{", token), *power, op("}", token)]
        arguments = [self.argument()]
        while self.ahead(1) == "{":
            arguments.append(self.argument())
        if len(arguments) > 2:
            raise CheckError(f"write a mixed derivative with \\frac, not {token.text}")
        self.emit(op(r"\frac", token), sign + power, sign + arguments[-1] + power)
        if len(arguments) == 2:
            self.out += [op("(", token), *arguments[0], op(")", token)]

    def delimiter(self, token: Token) -> None:
        bracket = spelled(self.raw_argument())
        bracket = words.SYNONYMS.get(bracket, bracket)
        side = {r"\left": "l", r"\right": "r", r"\middle": "m"}.get(token.text, token.text[-1])
        if not bracket or bracket in words.ARITY or len(bracket) > 20:
            raise CheckError(f"{token.text} must be followed by a bracket")
        if bracket == r"\{" and self.is_left_brace_alone():
            self.brace_on_the_left = True
        elif bracket != ".":
            self.out.append(op(_SIDED_BARS.get((side, bracket), bracket), token))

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
            self.out += respell(content, self.depth)
        elif _STATES_MATH.match(written):
            for count, part in enumerate(split(content, ("$",))):
                prose = Token("prose", spelled(part).strip(" ."), token.line, token.row)
                self.out += respell(part, self.depth) if count % 2 else [prose] * bool(prose.text)
        elif word.lower() in words.CONSTANT or (word.isascii() and word.isalnum() and is_name):
            font = r"\mathbf" if token.text == r"\textbf" and len(word) <= 2 else r"\mathrm"
            self.out += in_font(op(font, token), respell(lex(word, token.line, token.row)))
        elif word:
            self.out.append(Token("prose", word, token.line, token.row))

    def environment(self, token: Token) -> None:
        name = spelled(self.raw_argument()).rstrip("*")
        is_cases = name.endswith("cases")
        if name not in words.MATRICES and name not in ALIGNMENTS and not is_cases:
            raise CheckError(f"the environment {name} cannot be read inside a formula")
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
