"""Rewrite raw TeX tokens in one canonical spelling, dropping what is only presentation.

Afterwards braces stand only around the arguments of scripts, fractions, roots and binomials.
Other braces are invisible to a reader, so they group nothing here either.
"""

from . import limits
from . import vocabulary as words
from .errors import CheckError, LimitError
from .tokens import (
    DOTS,
    Token,
    Tokens,
    lex,
    op,
    skip_blanks,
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
}
_PAIRS = {(":", "="): ":=", ("=", ":"): "=:", ("<", "="): r"\le", (">", "="): r"\ge"}
_PAIRS |= {(r"\not", "="): r"\ne"}
_FONTS = words.BOLD | words.UPRIGHT | words.TRANSPARENT | {*words.ALPHABETS, *words.ACCENTS}


def respell(tokens: Tokens, depth: int = 0) -> list[Token]:
    """The canonical form of macro-free TeX."""
    if depth > limits.NESTING:
        raise LimitError(f"groups are nested more than {limits.NESTING} deep")
    return _Respeller(tokens, depth + 1).run()


class _Respeller:
    def __init__(self, tokens: Tokens, depth: int) -> None:
        self.tokens, self.depth = tokens, depth
        self.at = 0
        self.out: list[Token] = []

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
        while not braced and (argument[0].text in _FONTS or argument[0].text in words.TEXT):
            braced = self.peek() == "{"
            argument = self.raw_argument()
            if braced or argument[0].text not in _FONTS:
                return respell(self.tokens[start : self.at], self.depth)
        return respell(argument, self.depth)

    def rest(self) -> list[Token]:
        rest, self.at = self.tokens[self.at :], len(self.tokens)
        return respell(rest, self.depth)

    def peek(self) -> str:
        at = skip_blanks(self.tokens, self.at)
        return self.tokens[at].text if at < len(self.tokens) else ""

    def skip(self, text: str) -> bool:
        found = self.peek() == text
        if found:
            self.at = skip_blanks(self.tokens, self.at) + 1
        return found

    def step(self) -> None:
        token = self.tokens[self.at]
        if token.text == "{":
            self.out += self.argument()
            return
        self.at += 1
        if token.kind == "blank":
            return
        text = words.SYNONYMS.get(token.text, token.text)
        if text in words.GREEK or (len(text) == 1 and text.isascii() and text.isalpha()):
            self.out.append(Token("letter", text, token.line, token.row))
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

    def number(self, token: Token) -> None:
        start = self.at - 1
        while self.at < len(self.tokens) and self.tokens[self.at].text in "0123456789.":
            self.at += 1
        text = spelled(self.tokens[start : self.at])
        digits = text.rstrip(".")
        if digits:
            self.out.append(Token("number", digits, token.line, token.row))
        if digits != text:
            self.out.append(op(DOTS if text.endswith("..") else ".", token))

    def with_arguments(self, token: Token) -> None:
        if token.text in (r"\sqrt", r"\xrightarrow"):
            option, self.at = tex_option(self.tokens, self.at)
            arguments = [respell(option or (), self.depth), self.argument()]
        else:
            arguments = [self.argument() for _ in range(words.ARITY[token.text])]
        first = trim([item for item in arguments[0] if item.kind != "space"])
        if token.text == "^" and first and all(item.text == r"\prime" for item in first):
            self.out += [op("'", token)] * len(first)
            return
        if token.text == "^" and spelled(first) in ("T", "-T", "t") and first[-1].upright:
            arguments = [[*first[:-1], op(r"\top", token)]]
        self.emit(token, *arguments)

    def emit(self, token: Token, *arguments: Tokens) -> None:
        self.out.append(token)
        for argument in arguments:
            self.out += [op("{", token), *argument, op("}", token)]

    def command(self, token: Token) -> None:
        text = token.text
        if text in words.SPACES:
            self.out.append(Token("space", words.SPACES[text], token.line, token.row))
        elif text in _FONTS:
            self.skip("*")
            self.out += _in_font(token, self.argument())
        elif text in words.SWITCHES:
            self.out += _in_font(op(words.SWITCHES[text], token), self.rest())
        elif text in words.TEXT:
            self.text(token)
        elif text in words.WORDS:
            self.out.append(Token("word", text[1:], token.line, token.row))
        elif text in words.SIZERS:
            self.delimiter(token)
        elif text in words.IGNORED_WITH_ARGUMENT or text == r"\hspace":
            self.skip("*")
            self.raw_argument()
            if text == r"\hspace":
                self.out.append(Token("space", r"\quad", token.line, token.row))
        elif text in words.DECORATIONS:
            note, content = spelled(self.raw_argument()), self.argument()
            defines = spelled(content) == "=" and ("def" in note or "triangle" in note)
            self.out += [op(":=", token)] if defines else content
        elif text in words.BRACES:
            self.out += self.argument()
            if self.skip("_" if "under" in text else "^"):
                self.argument()
        elif text in words.WRAPPERS:
            self.skip("*")
            left, right = words.WRAPPERS[text]
            self.out += [op(left, token), *self.argument(), op(right, token)]
        elif text in (r"\over", r"\choose"):
            upper, self.out = self.out, []
            self.emit(op(r"\frac" if text == r"\over" else r"\binom", token), upper, self.rest())
        elif text in (r"\begin", r"\end"):
            self.environment(token)
        elif text in (r"\iint", r"\iiint"):
            self.out.append(op(r"\int", token))
        elif text == r"\dd":
            self.out.append(Token("letter", "d", token.line, token.row, upright=True))
        elif text not in words.IGNORED:
            if text == r"\\" and self.peek() == "[":
                _, self.at = tex_option(self.tokens, self.at)
            self.out.append(token)

    def delimiter(self, token: Token) -> None:
        bracket = spelled(self.raw_argument())
        bracket = words.SYNONYMS.get(bracket, bracket)
        side = {r"\left": "l", r"\right": "r", r"\middle": "m"}.get(token.text, token.text[-1])
        if bracket != ".":
            self.out.append(op(_SIDED_BARS.get((side, bracket), bracket), token))

    def text(self, token: Token) -> None:
        content = self.raw_argument()
        written = spelled(content)
        word = written.strip().rstrip(".")
        if word.isascii() and word.isalnum() and (written == written.strip() or word == "const"):
            font = r"\mathbf" if token.text == r"\textbf" and len(word) == 1 else r"\mathrm"
            self.out += _in_font(op(font, token), respell(lex(word, token.line, token.row)))
        elif word:
            self.out.append(Token("prose", word, token.line, token.row))

    def environment(self, token: Token) -> None:
        name = spelled(self.raw_argument()).rstrip("*")
        opens = token.text == r"\begin"
        if name not in words.MATRICES and not name.endswith("cases"):
            raise CheckError(f"the environment {name} cannot be read inside a formula")
        if opens and name == "array":
            self.raw_argument()
        kind = "matrix" if name in words.MATRICES else "cases"
        marks = [op(f"\\{kind}" if opens else f"\\end{kind}", token)]
        if name == "vmatrix":
            marks = [op(r"\lvert", token), *marks] if opens else [*marks, op(r"\rvert", token)]
        self.out += marks


def _in_font(font: Token, tokens: list[Token]) -> list[Token]:
    command = font.text
    if command in words.BOLD:
        return [token._replace(bold=True) for token in tokens]
    if command in words.UPRIGHT:
        return _as_words(tokens)
    if command in words.ALPHABETS:
        return [_marked(words.ALPHABETS[command], token) for token in tokens]
    if command not in words.ACCENTS or not tokens:
        return tokens
    if tokens[0].kind == "letter" and (len(tokens) == 1 or tokens[1].text == "_"):
        return [_marked(words.ACCENTS[command], tokens[0]), *tokens[1:]]
    if words.ACCENTS[command] != r"\bar":
        raise CheckError(f"{command} over a whole expression cannot be read")
    return [font._replace(kind="word", text="conj"), op("(", font), *tokens, op(")", font)]


def _marked(mark: str, token: Token) -> Token:
    if token.kind not in ("letter", "number"):
        return token
    return token._replace(kind="letter", text=f"{mark}{{{token.text}}}")


def _as_words(tokens: Tokens) -> list[Token]:
    """Upright letters in a row are one word; a lone one stays a letter."""
    out: list[Token] = []
    for token in tokens:
        joins = token.kind in ("letter", "number") and len(token.text) == 1
        if joins and out and out[-1].upright and out[-1].text[0].isalpha():
            out[-1] = out[-1]._replace(kind="word", text=out[-1].text + token.text)
        elif token.text != "." or not out or out[-1].kind != "word":
            out.append(token._replace(upright=token.kind == "letter"))
    return out
