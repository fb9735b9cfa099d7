"""The words that the checker understands, language by language, as regular expressions.

To teach it a phrase or a language, add to this table.
"""

import re
from functools import cache
from typing import Literal, get_args

Cue = Literal[
    # Inside a display, before a relation:
    "condition",  # it limits the claim beside it
    "explanation",  # it says what a symbol stands for
    "alternative",
    "mention",  # it is only talked about
    "conjunction",  # it is one more statement
    # In the sentence that leads to a formula:
    "premise",  # it is assumed, if it follows at once
    "named premise",  # the same, unless it has the form of an identity
    "assuming",  # something in the sentence is assumed
    "possible premise",
    "case",  # it is assumed for a while
    "in general",  # that while is over
    "denial",
    "if it exists",
    "set to zero",
    "update",
    "step",
    "conclusion",  # it follows from what came before
    "rewriting",
    "another",  # a name may be about to get a new meaning
    "redefinition",
    "variables",  # the formulas after these words are what varies
    "negation",
    "hypothesis",  # the sentence says something of the formula after these words
    "harmless",  # a description that assumes nothing
    "dimensional",  # the formula before it is the length of a vector
    # Conventions:
    "bits",
    "decimal logarithm",
    "by precision",  # a Gaussian is written with it, not with the variance
    "by deviation",
    "falling",
    "rising",
]
Property = Literal[
    "matrix",
    "vector",
    "scalar",
    "symmetric",
    "antisymmetric",
    "definite",
    "semidefinite",
    "orthogonal",
    "diagonal",
    "lower triangular",
    "upper triangular",
    "idempotent",
    "invertible",
    "distinct",
    "commuting",
    "unit",
    "non-zero",
    "positive",
    "non-negative",
    "negative",
    "whole",
    "proportions",
    "centred",
    "random",
    "independent",
    "discrete",
    "dependent",  # on the formula that comes next
    "scale",
    "standard deviation",
    "precision",
    "unknown",  # something is assumed of a symbol, in words that are not in this table
]
PROPERTIES: tuple[Property, ...] = get_args(Property)

_WORDS: dict[str, dict[Cue | Property, str]] = {
    "English": {
        "condition": r"for(?: all| every| any| each)?|if|when(?:ever)?|at|assuming"
        r"|provided(?: that)?|subject to|s\.t|such that|given",
        "explanation": r"where|with|put(?:ting)?|let(?:ting)?|set(?:ting)?|substitut\w+|defin\w+",
        "conjunction": r"and(?: so| also| hence| thus| therefore)?|or|so(?: that)?|then|hence|thus"
        r"|therefore|whence|i\.e|that is|which (?:gives|is)|giving",
        "alternative": r"or",
        "mention": r"equality|the case",
        "premise": r"(?:suppose|assume|require|demand|impose|insist"
        r"|(?<![\w-] )(?:choose|take|let|set|put|pick)"
        r"|(?:we|us|and|now|then) (?:choose|take|let|set|put|pick))"
        r"(?: (?:further|also|now|first|instead|next))?(?: that)?|subject to|such that"
        r"|if|when|whenever|provided(?: that)?|given that|(?:must|should|to|that|which) satisfy"
        r"|solve(?: the \w+)?|stationarity (?:gives|requires|means)",
        "named premise": r"(?:constraint|condition|assumption|requirement|model)s? "
        r"(?:is|are|reads?|says)(?: that)?"
        r"|(?:consider|under|subject to|impose|with|add)(?: [\w-]+){0,3} (?:constraint|condition)s?"
        r"|(?:consider|assume|fit|take)(?: [\w-]+){0,4} model|is modell?ed (?:as|by)",
        "assuming": r"suppos\w+|assum\w+|requir\w+|impos\w+|constrain\w*|take|choose",
        "possible premise": r"conditions?|equations?|must|model\w*|solve|satisfy|obeys?"
        r"|normali[sz]e|stationar\w+|independen\w+|restrict\w*"
        r"|(?:at|for) (?:the|a|an) (?:maximum|minimum|optimum|mode|fixed point|steady state)",
        "case": r"if|when(?:ever)?|case|example|instance|experiments|at the \w+um",
        "in general": r"in general|general case|for (?:all|any|every|arbitrary|larger)|everywhere"
        r"|identically|otherwise|case \d",
        "denial": r"(?:not|n't|never) (?:[\w-]+ ){0,3}(?:true|assume|require|need|imply"
        r"|follow|hold)|false that|(?:wrong|incorrect|tempting|mistake) to",
        "if it exists": r"(?:when|whenever|if|where|provided)(?: that)? "
        r"(?:it|they|this|the \w+) (?:exist|converge)s?",
        "set to zero": r"(?:(?<![\w-] )set|we set|setting|put|putting|equat\w+)"
        r"\b.{0,120}\b(?:zero|0)|vanish\w*|stationar\w+|critical point|first[- ]order condition",
        "update": r"updat\w+|iterat\w+|assign\w*|descent|ascent|increment\w*|repeat\w*",
        "step": r"steps?",
        "conclusion": r"then|so|hence|thus|therefore|gives?|giving|yields?|follows|implies"
        r"|obtain\w*|get|find|becomes?|shows?|conclude|consequently|leads|whence|clearly|note that",
        "rewriting": r"expand\w*|simplif\w+|(?:re)?writ\w+|rearrang\w+|equivalent\w*|same"
        r"|collect\w*|split",
        "another": r"another|others|instead|different|alternative|variant|prefer\w*|some authors"
        r"|(?:a|the) (?:new|other|second|third)"
        r"(?! (?:terms?|derivatives?|lines?|steps?|factors?|moments?|equa\w+|hand|form|way|side))",
        "redefinition": r"redefin\w+",
        "variables": r"function of|with respect to|independent of|depend(?:s|ing|ence)? on"
        r"|terms? in|likelihood for|free of|involv\w+",
        "negation": r"not|no|never|neither|nor|unless|without|\w+n't|non",
        "hypothesis": r"if|when(?:ever)?|provided|suppos\w+|assum\w+|since|because|as",
        "harmless": r"arbitrary|any|given|fixed|real(?:-valued)?|constants?"
        r"|known|unknown|square|general"
        r"|scalars?|vectors?|matri\w+|numbers?|parameters?|defined|the|our|column|data|free",
        "unknown": r"(?:is|are|be|has|have) (?:an? )?[a-z-]+",
        "bits": r"in bits|bits|base[- ](?:2|two)|binary logarithms?",
        "decimal logarithm": r"base[- ](?:10|ten)|common logarithms?|decibels?",
        "by precision": r"(?:second (?:argument|parameter) is|parameteri[sz]ed by) (?:\w+ )?"
        r"precision",
        "by deviation": r"(?:second (?:argument|parameter) is|parameteri[sz]ed by) (?:\w+ )?"
        r"standard deviation",
        "falling": r"decreasing|descending|non-?increasing|largest first|(?<=is the )largest",
        "rising": r"(?<!non)(?<!non-)increasing order|ascending|smallest first",
        "dimensional": r"dimensional",
        "matrix": r"matri(?:x|ces)",
        "vector": r"(?:eigen)?vectors?",
        "scalar": r"scalars?|(?:real )?numbers",
        "symmetric": r"(?<!skew-)(?<!anti-)(?<!skew )symmetr(?:ic|y of)",
        "antisymmetric": r"(?:skew|anti)[- ]?symmetric",
        "definite": r"positive[- ]definite|covariance matri\w+|precision matri\w+",
        "semidefinite": r"positive[- ]semi-?definite|non-?negative[- ]definite",
        "orthogonal": r"orthogonal|orthonormal|perpendicular|rotation",
        "diagonal": r"(?<!the )(?<!its )(?<!off-)diagonal",
        "lower triangular": r"lower[- ]triangular",
        "upper triangular": r"upper[- ]triangular",
        "idempotent": r"idempotent|projection|projector",
        "invertible": r"invertible(?! function)|non-?singular|full (?:column |row )?rank"
        r"|linearly independent",
        "distinct": r"distinct|not all (?:equal|zero|the same)",
        "commuting": r"commut\w+",
        "unit": r"unit (?:vector|length|norm)s?|normali[sz]ed|orthonormal",
        "non-zero": r"non-?zero",
        "positive": r"positive(?![- ](?:semi|definite))",
        "non-negative": r"non-?negative(?![- ]definite)",
        "negative": r"(?<!non-)negative(?![- ](?:semi|definite|log|of))",
        "whole": r"integers?|whole numbers?",
        "proportions": r"(?:sums?|summing|adds? up) to (?:one|1|unity)|probability vector",
        "centred": r"cent(?:red|ered)|zero[- ]mean|mean zero|sums? to zero",
        "random": r"random",
        "discrete": r"discrete|categorical|mass function|pmf",
        "dependent": r"depend(?:s|ing)? on|(?:is|be) an? (?:\w+ )?function of",
        "independent": r"(?<!linearly )independent(?! of)|i\.?i\.?d",
        "scale": r"scale(?: parameter)?|with mean",
        "standard deviation": r"standard deviation",
        "precision": r"precision(?! matri)",
    },
    "Japanese": {
        "condition": "ただし|但し|任意の|すべての",
        "explanation": "ここで",
        "alternative": "または",
        "conjunction": "よって|したがって|従って|ゆえに|すなわち|また|かつ|および|または",
        "named premise": "(?:制約|条件|モデル)は",
        "assuming": "仮定|とする|とおく",
        "possible premise": "制約|条件|モデル|方程式",
        "set to zero": "(?:0|ゼロ|零)\\s*と(?:お|置|す)|停留",
        "update": "更新",
        "conclusion": "よって|したがって|従って|ゆえに|すると|より",
        "another": "別の|一方|今度は",
        "bits": "ビット",
        "falling": "降順|大きい順",
        "rising": "昇順|小さい順",
        "dimensional": "次元",
        "matrix": "行列(?!式)",
        "vector": "ベクトル",
        "scalar": "スカラー|実数",
        "symmetric": "(?<![反非])対称",
        "antisymmetric": "反対称|交代行列",
        "definite": "(?<!半)正定値|共分散行列|精度行列",
        "semidefinite": "半正定値",
        "orthogonal": "直交",
        "diagonal": "対角行列",
        "idempotent": "冪等|べき等",
        "invertible": "正則|可逆",
        "commuting": "可換",
        "unit": "単位ベクトル",
        "positive": "正の",
        "non-negative": "非負",
        "whole": "整数",
        "random": "確率変数",
        "independent": "(?<!線形)(?<!一次)独立",
        "scale": "尺度",
        "standard deviation": "標準偏差",
    },
    "German": {
        "condition": "für|falls|wenn",
        "explanation": "wobei|mit",
        "conjunction": "und|oder",
        "alternative": "oder",
    },
    "French": {
        "condition": "pour|si",
        "explanation": "où|avec",
        "conjunction": "et|ou",
        "alternative": "ou",
    },
    "Spanish": {"condition": "para", "explanation": "donde"},
    "Russian": {
        "condition": "если|для|при",
        "explanation": "где",
        "conjunction": "и|или",
        "alternative": "или",
    },
    "Chinese": {"explanation": "其中", "conjunction": "或", "alternative": "或"},
}
_WITHOUT_SPACES = ("Japanese", "Chinese")


@cache
def pattern(cue: Cue | Property) -> re.Pattern[str]:
    """What finds a cue in any language.

    >>> bool(pattern("symmetric").search("a symmetric matrix")), pattern("bits").search("orbits")
    (True, None)
    """
    choices = [
        table[cue] if language in _WITHOUT_SPACES else rf"\b(?:{table[cue]})\b"
        for language, table in _WORDS.items()
        if cue in table
    ]
    return re.compile("|".join(choices), re.IGNORECASE)
