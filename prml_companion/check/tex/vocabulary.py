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
BOLD = _commands("mathbf boldsymbol bm pmb vec mathbfit symbf symbfit bold overrightarrow vb va")
UPRIGHT = _commands("mathop mathrm mathsf operatorname mathtt mathup symup")
TRANSPARENT = _commands(
    "mathit mathbin mathrel mathord boxed cancel bcancel xcancel underline smash "
    "ensuremath mathclap mathllap mathrlap lefteqn substack shoveleft shoveright mathnormal "
    "bbox fbox Aboxed sout displaylines mathinner mathopen mathclose"
)
TEXT = _commands("text textrm textit textbf textsf texttt textnormal textup mbox hbox emph")
ALPHABETS = _aliases(
    {r"\mathcal": r"\mathcal \mathscr", r"\mathbb": r"\mathbb \mathds \Bbb \mathbbm"}
)
SWITCHES = {r"\bf": r"\mathbf", r"\rm": r"\mathrm", r"\sf": r"\mathsf", r"\cal": r"\mathcal"}
SWITCHES[r"\boldmath"] = r"\mathbf"
NUMBER_SETS = _commands("R N Z C E")  # so often defined, and in KaTeX, that notes leave it out
ACCENTS = _aliases(
    {
        r"\bar": r"\bar \overline",
        r"\hat": r"\hat \widehat",
        r"\tilde": r"\tilde \widetilde",
        r"\dot": r"\dot",
        r"\ddot": r"\ddot",
        r"\breve": r"\breve",
        r"\check": r"\check \widecheck",
    }
)
FONTS = BOLD | UPRIGHT | TRANSPARENT | {*ALPHABETS, *ACCENTS}
IGNORED = _commands(
    "displaystyle textstyle scriptstyle limits nolimits nonumber notag allowbreak hline ! / "
    "negthinspace small large Large normalsize it strut mathstrut relax qedhere "
    "scriptscriptstyle xspace qed blacksquare Box checkmark hdashline qty tiny footnotesize "
    "scriptsize LARGE huge Huge negmedspace negthickspace nobreak protect "
    "nn non nonum displaylimits"
) | {"∎", "\u200b", "\u2061", "\u2062", "\xad", "\ufeff", "$", r"\[", r"\]"}
IGNORED_WITH_ARGUMENT = _commands(
    "color label tag phantom hphantom vphantom require intertext vspace"
)
# The first argument is a colour or a note; the second is the mathematics.
DECORATIONS = _commands("textcolor colorbox overset underset stackrel cancelto class style href")
# What authors usually call their own macros for a transpose, and for the d of a differential.
TRANSPOSES = _commands("T trans transpose tran")
DIFFERENTIALS = _commands("d dif diff ud rd md rmd de")
KERNS = _commands("kern mkern hskip mskip")
BRACES = _commands("underbrace overbrace underbracket overbracket")
SIZERS = _commands(
    "left right middle big Big bigg Bigg bigl Bigl biggl Biggl bigr Bigr biggr Biggr bigm Bigm"
)
ARITY = {r"\frac": 2, r"\binom": 2, r"\sqrt": 1, r"\xrightarrow": 1, "^": 1, "_": 1}
SPACES = _aliases(
    {
        r"\,": r"\, \; \: \> ~ \thinspace \enspace \space \medspace \thickspace",
        r"\quad": r"\quad \qquad \hfill",
    }
)
SPACES["\\ "] = r"\,"
WORDS = _commands(
    "ln log exp sin cos tan cot sec csc sinh cosh tanh arcsin arccos arctan det max min Re Im "
    "tr Tr trace diag var Var cov Cov sgn erf rank arg Pr sup inf argmax argmin"
)
# Names that people type without a backslash. The second kind needs a bracket after it.
BARE_WORDS = frozenset({"ln", "log", "exp", "sin", "cos", "tan", "tanh", "det", "const"})
BARE_CALLS = frozenset(
    {
        "KL",
        "Pr",
        "tr",
        "Tr",
        "trace",
        "diag",
        "var",
        "Var",
        "cov",
        "Cov",
        "erf",
        "max",
        "min",
        "Beta",
        "Gam",
        "Gamma",
        "Bin",
        "Bern",
        "Dir",
        "Mult",
    }
)
CONSTANT = frozenset(
    {"const", "constant", "constants", "consts", "cst", "cte", "konst", "定数", "定数項", "常数"}
)
# Commands of the physics and mathtools packages that put brackets around their argument.
WRAPPERS = {
    r"\abs": (r"\lvert", r"\rvert"),
    r"\norm": (r"\lVert", r"\rVert"),
    r"\expval": (r"\langle", r"\rangle"),
    r"\pqty": ("(", ")"),
    r"\bqty": ("[", "]"),
    r"\Bqty": (r"\{", r"\}"),
    r"\eval": ("[", "]"),
}
MATRICES = frozenset(
    ["matrix", "pmatrix", "bmatrix", "Bmatrix", "vmatrix", "smallmatrix", "psmallmatrix", "array"]
)

SYNONYMS = _aliases(
    {
        r"\frac": r"\tfrac \dfrac \cfrac \nicefrac",
        r"\binom": r"\tbinom \dbinom",
        r"\dots": r"\ldots \cdots \vdots \dotsc \dotsb \dotsm \hdots …  ⋯",
        "-": "− – — ‐ ‑ ‒ －",
        "'": "’ ′ ‘ ´",
        "_": r"\_",
        "(": r"\lparen",
        ")": r"\rparen",
        "*": r"\ast \* \star ∗",
        "|": r"\vert",
        r"\mid": r"∣ \given",
        r"\|": r"\Vert \parallel ‖ ∥",
        r"\{": r"\lbrace",
        r"\}": r"\rbrace",
        "[": r"\lbrack",
        "]": r"\rbrack",
        ":": r"\colon \vcentcolon",
        "<": r"\lt",
        ">": r"\gt",
        r"\le": r"\leq \leqslant \leqq ≤ ≦",
        r"\ge": r"\geq \geqslant \geqq ≥ ≧",
        r"\ne": r"\neq ≠",
        ":=": r"\coloneqq \coloneq \equiv \triangleq \doteq \defeq ≡ ≔ ≜",
        "=:": r"\eqqcolon",
        r"\approx": r"\simeq \cong ≈",
        r"\to": r"\rightarrow \longrightarrow →",
        r"\Rightarrow": r"\implies \Longrightarrow \therefore \Downarrow ⇒ ⟹ ∴",
        r"\Leftarrow": r"\impliedby \Longleftarrow ⇐ ⟸",
        r"\leftarrow": r"\gets \longleftarrow ←",
        r"\Leftrightarrow": r"⟺ \iff \Longleftrightarrow \Updownarrow ⇔",
        r"\top": r"\intercal ⊤",
        r"\cdot": r"\cdotp \vdot \dotproduct · ⋅ ∙",
        r"\times": "×",
        r"\in": "∈",
        r"\infty": "∞",
        r"\propto": "∝",
        r"\sum": "∑",
        r"\prod": "∏",
        r"\int": "∫",
        r"\partial": "∂",
        r"\nabla": r"∇ \grad \gradient",
        r"\dv": r"\derivative",
        r"\pdv": r"\partialderivative \pderivative",
        r"\dd": r"\differential",
        r"\E": r"\EE",
        r"\Pr": r"\Prob \prob \pr \PP",
        r"\R": r"\RR",
        r"\abs": r"\vqty \absolutevalue",
        r"\expval": r"\ev \expectationvalue",
        r"\eval": r"\evaluated",
        r"\text": r"\qq \qqtext",
        r"\sim": "∼",
        r"\\": r"\cr \newline",
        r"\ell": "ℓ",
        r"\langle": "⟨",
        r"\rangle": "⟩",
        r"\succ": "≻",
        r"\lor": r"\vee ∨",
        r"\succeq": r"\succcurlyeq ⪰ ≽",
        r"\preceq": r"\preccurlyeq ⪯ ≼",
        r"\setminus": r"\backslash \smallsetminus ∖",
        r"\perp": r"\Perp ⊥ ⫫",
        r"\otimes": "⊗",
        r"\forall": "∀",
        r"\because": "∵",
    }
)
for _name in GREEK:
    if not _name.startswith((r"\var", r"\ell")):
        _case = "CAPITAL" if _name[1].isupper() else "SMALL"
        _letter = _name[1:].upper().replace("LAMBDA", "LAMDA")
        SYNONYMS[unicodedata.lookup(f"GREEK {_case} LETTER {_letter}")] = _name
        SYNONYMS[("\\var" if _case == "CAPITAL" else "\\up") + _name[1:]] = _name

ORDERINGS = frozenset({"<", ">", r"\le", r"\ge"})
MATRIX_ORDERINGS = frozenset({r"\succ", r"\succeq", r"\prec", r"\preceq"})
RELATIONS = (
    ORDERINGS
    | MATRIX_ORDERINGS
    | {"=", ":=", "=:", r"\ne", r"\propto", r"\sim", r"\approx", r"\in", r"\to", r"\xrightarrow"}
    | {r"\ll", r"\gg", r"\subset", r"\subseteq", r"\notin", r"\leftarrow", r"\perp"}
    | {r"\lesssim", r"\gtrsim", r"\nleq", r"\ngeq", r"\approxeq", r"\asymp", r"\supset", "≟"}
    | _commands("supseteq subsetneq ni nless ngtr nsim ncong nsubseteq lessapprox gtrapprox mapsto")
    | set("≪≫⊂⊆⊃⊇∉≃≅≲≳≺")
)
OR = r"\lor"
IMPLICATIONS = frozenset({r"\Rightarrow", r"\Leftarrow", r"\Leftrightarrow"})
_BINARY = frozenset({"+", "-", r"\cdot", r"\times", "/", r"\otimes", r"\odot", r"\pm"})
JOINING = RELATIONS | IMPLICATIONS | _BINARY | {OR}

#: The commands of TeX, beyond those above, that are no name of a quantity.
_OPERATORS = _commands(
    "sum prod int lim nabla partial infty top dagger dots ddots circ div setminus bullet langle "
    "rangle lvert rvert lVert rVert lfloor rfloor lceil rceil mid forall exists because prime "
    "cup cap bigcup bigcap wedge land neg lnot mp oplus ominus oslash bigoplus bigotimes bigvee "
    "bigwedge coprod oint bmod mod pmod pod diamond square uparrow downarrow searrow nearrow not "
    "emptyset varnothing leftrightarrow atop limsup liminf bot triangle angle "
    "matrix cases endmatrix endcases input include item par"
)
_NO_MACROS = _OPERATORS.union(JOINING, IGNORED, GREEK, ARITY)


def is_a_macro(text: str) -> bool:
    """Whether a command that no table has is likely to be one that an author defined elsewhere."""
    is_command = text[:1] == "\\" and text[1:].isalpha()
    return is_command and text not in _NO_MACROS
