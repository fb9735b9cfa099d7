"""Tables of the many spellings of one piece of notation."""

import unicodedata


def _commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


def _aliases(table: dict[str, str]) -> dict[str, str]:
    return {alias: text for text, aliases in table.items() for alias in aliases.split()}


GREEK = _commands(
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega "
    "varepsilon vartheta varphi varrho varsigma varpi ell"
)
BOLD = _commands("mathbf boldsymbol bm pmb vec mathbfit symbf symbfit bold overrightarrow")
UPRIGHT = _commands("mathrm mathsf operatorname mathtt mathup symup")
TRANSPARENT = _commands(
    "mathit mathop mathbin mathrel mathord boxed cancel bcancel xcancel underline smash "
    "ensuremath mathclap mathllap mathrlap lefteqn substack shoveleft shoveright mathnormal"
)
TEXT = _commands("text textrm textit textbf textsf texttt textnormal textup mbox hbox emph")
ALPHABETS = _aliases(
    {r"\mathcal": r"\mathcal \mathscr", r"\mathbb": r"\mathbb \mathds \Bbb \mathbbm"}
)
SWITCHES = {r"\bf": r"\mathbf", r"\rm": r"\mathrm", r"\sf": r"\mathsf", r"\cal": r"\mathcal"}
ACCENTS = _aliases(
    {
        r"\bar": r"\bar \overline",
        r"\hat": r"\hat \widehat",
        r"\tilde": r"\tilde \widetilde",
        r"\dot": r"\dot",
        r"\check": r"\check",
    }
)
IGNORED = _commands(
    "displaystyle textstyle scriptstyle limits nolimits nonumber notag allowbreak hline ! / "
    "negthinspace small large Large normalsize it strut mathstrut relax qedhere"
) | {"\u200b", "\ufeff", "$"}
IGNORED_WITH_ARGUMENT = _commands("color label tag phantom hphantom vphantom require intertext")
# The first argument is a colour or a note; the second is the mathematics.
DECORATIONS = _commands("textcolor colorbox overset underset stackrel cancelto class")
BRACES = _commands("underbrace overbrace underbracket overbracket")
SIZERS = _commands(
    "left right middle big Big bigg Bigg bigl Bigl biggl Biggl bigr Bigr biggr Biggr bigm Bigm"
)
ARITY = {r"\frac": 2, r"\binom": 2, r"\sqrt": 1, r"\xrightarrow": 1, "^": 1, "_": 1}
SPACES = _aliases({r"\,": r"\, \; \: \> ~ \thinspace \enspace \space", r"\quad": r"\quad \qquad"})
SPACES["\\ "] = r"\,"
WORDS = _commands(
    "ln log exp sin cos tan cot sec csc sinh cosh tanh arcsin arccos arctan det max min Re Im "
    "tr Tr trace diag var Var cov Cov sgn erf rank arg Pr"
)
# Commands of the physics and mathtools packages that put brackets around their argument.
WRAPPERS = {r"\abs": (r"\lvert", r"\rvert"), r"\norm": (r"\lVert", r"\rVert")}
MATRICES = frozenset(
    "matrix pmatrix bmatrix Bmatrix vmatrix smallmatrix psmallmatrix array".split()
)

SYNONYMS = _aliases(
    {
        r"\frac": r"\tfrac \dfrac \cfrac \nicefrac",
        r"\binom": r"\tbinom \dbinom",
        r"\dots": r"\ldots \cdots \vdots \dotsc \dotsb \dotsm …  ⋯",
        "-": "− – — ‐ ‑ ‒ －",
        "'": "’ ′ ‘",
        "*": r"\ast \star ∗",
        "|": r"\vert ｜",
        r"\mid": "∣",
        r"\|": r"\Vert \parallel ‖ ∥",
        r"\{": r"\lbrace",
        r"\}": r"\rbrace",
        "[": r"\lbrack",
        "]": r"\rbrack",
        ":": r"\colon",
        "<": r"\lt",
        ">": r"\gt",
        "=": "＝",
        r"\le": r"\leq \leqslant \leqq ≤ ≦",
        r"\ge": r"\geq \geqslant \geqq ≥ ≧",
        r"\ne": r"\neq ≠",
        ":=": r"\coloneqq \coloneq \equiv \triangleq \doteq \defeq ≡ ≔ ≜",
        "=:": r"\eqqcolon",
        r"\approx": r"\simeq \cong ≈",
        r"\to": r"\rightarrow \longrightarrow →",
        r"\Rightarrow": r"\implies \Longrightarrow \therefore ⇒ ∴",
        r"\Leftrightarrow": r"\iff \Longleftrightarrow ⇔",
        r"\top": r"\intercal ⊤",
        r"\cdot": "· ⋅",
        r"\times": "×",
        r"\in": "∈",
        r"\infty": "∞",
        r"\propto": "∝",
        r"\sum": "∑",
        r"\prod": "∏",
        r"\int": "∫",
        r"\partial": "∂",
        r"\nabla": "∇",
        r"\sim": "∼",
        r"\\": r"\cr",
    }
)
for _name in GREEK:
    if not _name.startswith((r"\var", r"\ell")):
        _case = "CAPITAL" if _name[1].isupper() else "SMALL"
        _letter = _name[1:].upper().replace("LAMBDA", "LAMDA")
        SYNONYMS[unicodedata.lookup(f"GREEK {_case} LETTER {_letter}")] = _name
