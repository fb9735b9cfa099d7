"""The wording of all that the checker says, by the stage that first says it.

A ``Message`` makes a problem and a ``Sentence`` makes text. Each fills in its ``<fields>``.
"""

from .problems import (
    AmbiguousError,
    DivergenceError,
    DomainError,
    EmptyError,
    InaccurateError,
    InternalError,
    LimitError,
    MalformedError,
    Message,
    OutOfRangeError,
    OversizeError,
    ParameterError,
    RejectedError,
    Sentence,
    ShapeError,
    UndeclaredError,
    UnreadableError,
    UnstatedError,
    UnsupportedError,
)

# documents
TOO_LONG = Message(LimitError, "the note has more than <limit> characters of text: split it")
BLOCKS_TOO_DEEP = Message(
    LimitError, "quotes, lists or directives are nested more than <limit> deep"
)
NEVER_CLOSED = Message(UnreadableError, "<opener> is never closed")
NOT_A_NOTEBOOK = Message(UnreadableError, "not a Jupyter notebook: <reason>")
UNBALANCED_DEFINITION = Message(UnreadableError, r"the braces of this \<definer> are unbalanced")

# tex
WIDE_ACCENT = Message(UnsupportedError, "<accent> over a whole expression cannot be read")
OPEN_BRACE = Message(MalformedError, "unbalanced braces: a { is never closed")
NO_ARGUMENT = Message(MalformedError, "a command or script lacks its argument")
MACRO_ARITY = Message(MalformedError, "<definer> takes 0 to 9 arguments, not <count>")
MACRO_TOO_LARGE = Message(LimitError, "the macro <name> is recursive or too large")
ROW_TOO_LONG = Message(LimitError, "a row may have at most <limit> tokens")
TOO_DEEP = Message(LimitError, "the formula is nested more than <limit> deep")
STRAY_BRACE = Message(MalformedError, "unbalanced braces: a } closes nothing")
INVISIBLE_BRACES = Message(
    AmbiguousError, "the braces after <name> are not printed, so it has two readings; use brackets"
)
SUM_UNDER_BRACE = Message(AmbiguousError, "a sum in <brace> has two readings here; add brackets")
NO_BRACKET = Message(MalformedError, "<command> must be followed by a bracket")
INNER_ENVIRONMENT = Message(
    UnsupportedError, "the environment <name> cannot be read inside a formula"
)
OPEN_BRACKET = Message(MalformedError, "unbalanced brackets: a <bracket> is never closed")

# syntax
INCOMPLETE = Message(MalformedError, "the expression is incomplete")
NO_APPROACH = Message(MalformedError, r"a limit needs a subscript such as x \to 0")
HIGH_ORDER = Message(UnsupportedError, "derivatives are taken up to the third order")
SIGNED_OPERAND = Message(AmbiguousError, "put what is differentiated in brackets")
ORDERS_DIFFER = Message(MalformedError, "the orders above and below a derivative differ")
NO_DIFFERENTIAL = Message(MalformedError, "an integral lacks its differential")
WORDS_INSIDE = Message(MalformedError, 'cannot read the words "<words>" inside a formula')
UNKNOWN_COMMAND = Message(MalformedError, "the command <name> is not known, or is out of place")
UNEXPECTED = Message(MalformedError, "cannot read <text> here")
FACTOR_OR_SIDE = Message(
    AmbiguousError,
    r"a row may be a factor or a new left side: start it with \times, or end the row before it "
    "with a comma",
)
MINUS_TWICE = Message(
    AmbiguousError, "a minus on both sides of a line break has two readings; drop one"
)
NO_INDEX = Message(UnsupportedError, "<operator> needs an index")
NO_UPPER_LIMIT = Message(
    MalformedError, "a sum or product that has a lower limit needs an upper one"
)
PRODUCT_END = Message(AmbiguousError, "it is unclear where a product ends; put it in brackets")

# meaning
MISMATCHED = Message(MalformedError, "a <opening> is closed by <closing>")
ANGLE_BRACKETS = Message(
    MalformedError, "angle brackets hold an expectation, or an inner product of two vectors"
)
COLUMN_OF_COUNTS = Message(
    AmbiguousError, r"a column of two counts has two readings; write \binom for a coefficient"
)
UNSORTABLE = Message(UnsupportedError, "only drawn numbers and eigenvalues can be put in order")
BOLD_WITHOUT_SHAPE = Message(
    UnsupportedError, r"give the shape of a bold symbol, as in \in \mathbb{R}_+^n"
)
ARBITRARY_PREMISE = Message(
    UnsupportedError, "an arbitrary distribution cannot be made to meet a premise"
)
UNUSABLE_ASSUMPTION = Message(UnsupportedError, "the relation <sign> cannot be assumed")
BARE_NABLA = Message(AmbiguousError, r"name the variable of the gradient, as in \nabla_x")
NOTHING_SET = Message(AmbiguousError, "name the variable that is set, as in |_{x=a} or ]_{x=a}^{b}")
DENSITY_ARITY = Message(UnsupportedError, "<name> takes <count> parameters")
FUNCTION_SUBSCRIPT = Message(UnsupportedError, "<name> with a subscript cannot be read")
UNKNOWN_INVERSE = Message(UnsupportedError, "the inverse of <name> is not known")
POWER_OF_LOGARITHM = Message(AmbiguousError, "ln(x)^a has two readings; add brackets")
APPROXIMATION = Message(
    UnsupportedError, "an approximation cannot be checked; state a limit or a bound"
)
BARE_ARROW = Message(
    UnsupportedError, r"say what tends where, with \lim or \xrightarrow{n \to \infty}"
)
DISTRIBUTED_AS = Message(
    UnsupportedError,
    "a distribution is checked only for an expression in declared random variables",
)
UNCHECKED_RELATION = Message(UnsupportedError, "the relation <sign> cannot be checked")
CONSTANT_IN_INEQUALITY = Message(
    UnsupportedError, "a constant term can be checked only in an equality"
)
MISPLACED_CONSTANT = Message(
    UnsupportedError,
    r"const can be checked as a term of a side, or of its exponent; else use \propto",
)
WHAT_VARIES = Message(
    AmbiguousError, r"say what varies, with a subscript as in \propto_{x} or \text{const}_{x}"
)
FAMILY_FORM = Message(UnsupportedError, r"write a family as x_1, \dots, x_N")
LOOSE_DOTS = Message(MalformedError, "dots need a term on either side")
UNCLEAR_DOTS = Message(
    AmbiguousError, r"the pattern that the dots continue is unclear; use \sum or \prod"
)
ANY_FUNCTION = Sentence("<names> is any smooth function of <variables>")
IDLE_DERIVATIVE = Message(
    EmptyError,
    "nothing says how <names> depends on <variables>, so this derivative is merely 0; define it"
    " with :=",
)
ANY_RANDOM = Sentence("<names> is any random variable")
IDLE_EXPECTATION = Message(
    EmptyError, r"<names> has no distribution; declare one, as in $x \sim \mathcal{N}(m, v)$"
)
JOINT_ARGUMENTS = Message(
    UnsupportedError, "the arguments of an arbitrary density must be plain variables"
)
UNKNOWN_CALL = Sentence(
    "<name>(...) with these arguments is not defined, and does not follow from what is"
)
UNDEFINED_MACRO = Sentence(
    "the command <name> is not known; if a preamble defines it, name that file with --macros"
)
UNKNOWN_WORD = Sentence("<name> is not a known function or a declared symbol")
UNDECLARED = Sentence(
    r"<name> is not declared; before this line write, say, $<name> \in \mathbb{R}$, $<name> \in "
    r"\mathbb{R}^{m \times n}$ or $<name> := ...$"
)
FREE_INDEX = Sentence("the index <name> is neither summed over nor declared")
NOT_COMPUTED = Message(UnsupportedError, "<name> is a standard operator that cannot be computed")
NOT_RANDOM = Message(UnsupportedError, "this subscript does not name a random variable")
ARITY = Message(UnsupportedError, "<name> cannot take <count> arguments")
NO_DENSITY = Message(UnsupportedError, "<name> needs variables that have been given a distribution")
NO_DISTRIBUTION = Message(UnsupportedError, "<name> needs densities that have been defined")
NEEDS_ARGUMENT = Message(UnsupportedError, "<name> needs its argument")
SEVERAL_FIT = Message(AmbiguousError, "these arguments fit several definitions of <name>")
FIXED_PARAMETER = Message(UnsupportedError, "nothing else can stand for this parameter of <name>")
TWO_NUMBERS = Message(MalformedError, "two numbers stand side by side")
SLASH = Message(AmbiguousError, r"a/bc has two readings; add brackets or use \frac")
E_NOTATION = Message(AmbiguousError, "1e-3 has two readings; write 10^{-3}")
DERIVATIVE_AT = Message(
    AmbiguousError, "(df/dx)(a) has two readings; write |_{x=a}, or put the factor first"
)
BIG_O = Message(
    UnsupportedError, "an order of magnitude cannot be checked; state a limit or a bound"
)
DOUBLE_FACTORIAL = Message(UnsupportedError, "a double factorial cannot be read")
UNKNOWN_NORM = Message(UnsupportedError, "the norm with subscript <kind> is not known")
SLASH_IN_ARGUMENT = Message(AmbiguousError, "f x/y has two readings; add brackets")
SAID = Sentence("<names> is as described in words (<property>)")
LOG_BASE = Sentence("logarithms are to base <base>")
GAUSSIANS_BY = Sentence("the second parameter of a Gaussian is its <word>")
OUT_OF_PLACE = Message(MalformedError, "a list, a relation or dots cannot stand here")
UNREAD_CONDITION = Message(UnsupportedError, "cannot read this condition")
DEFINITIONS_TOO_DEEP = Message(
    LimitError, "<name> is defined in terms of itself, or through more than <limit> definitions"
)
ENTRY_WITH_POWER = Message(AmbiguousError, "A_{ij}^{<script>} has two readings; add brackets")
PRIMED_SCALAR = Message(
    UnsupportedError, r"a prime on a scalar is not read as a derivative; write \frac{d}{dx}"
)
UNREAD_INDEX = Message(MalformedError, "cannot read this index")
UNKNOWN_SET = Message(UnsupportedError, "cannot read this set")
THREE_AXES = Message(UnsupportedError, "an array may have at most two axes")
UNEVEN_RANGE = Message(UnsupportedError, "a range must count up by one")
SIMPLEX = Message(
    AmbiguousError, r"this has two readings; the simplex with K entries is \Delta^{K-1}"
)
NOT_SQUARE = Message(ShapeError, "cannot take the <action> of something that is <shape>")
SHAPES_DIFFER = Message(ShapeError, "cannot <action> <left> and <right>")
NOT_CONFORMABLE = Message(ShapeError, "cannot multiply <left> by <right>")

# meaning/inference
UNLIKE_MEANS = Message(
    UnsupportedError,
    "these expectations have different subscripts or conditions, and too many variables to tell"
    " what each is taken over",
)
IS_UNIT = Sentence("<name> is a unit vector")
IS_LOGISTIC = Sentence(r"\sigma is the logistic function")
STANDS_FOR_CALL = Sentence("<name> stands for its value")
SAME_SYMBOL = Sentence("<plain> is <bold>")
IS_MEAN = Sentence("<bar> is the mean of the <members>")
NO_SHAPES = Message(
    UnstatedError, "no choice of numbers, vectors and matrices makes the shapes fit"
)
EACH_IS = Sentence("each of <names> is <what>")
ONE_IS = Sentence("<names> is <what>")
ANY_MEASURE = Sentence("integrals are by any measure")
ANY_UNREAD = Sentence("what could not be read has any value")

# numerics
TOO_MANY_DIMENSIONS = Message(OversizeError, "at most <limit> dimensions are integrated at once")
TOO_MANY_POINTS = Message(OversizeError, "this needs more than the limit of <limit> points")
UNDERFLOW = Message(InaccurateError, "both sides are zero, or too small to represent")
COMPLEX_ORDER = Message(UnsupportedError, "complex numbers have no order")
TOO_CLOSE = Message(InaccurateError, "the two sides are too close to be ordered")
TOO_ROUGH = Message(
    InaccurateError, "rounding or quadrature error is too large to tell the sides apart"
)
NOT_FINITE = Message(InaccurateError, "a value is not finite")
NOT_A_NUMBER = Message(InaccurateError, "a value is not a number")
TOO_MANY_GAUSSIANS = Message(OversizeError, "at most <limit> Gaussian variables are averaged")
INTEGRAL_DIVERGES = Message(DivergenceError, "the integral diverges")
INTEGRAL_UNSETTLED = Message(InaccurateError, "the integral has not converged; it may not exist")
NOT_POSITIVE = Message(ParameterError, "<what> must be positive, but is <value>")
COVARIANCE_SHAPE = Message(ShapeError, "<what> is <matrix>, but its variable <point>")
NOT_SYMMETRIC = Message(ParameterError, "<what> is not symmetric")
NOT_DEFINITE = Message(ParameterError, "<what> is not positive definite")
NOT_A_COLUMN = Message(ShapeError, "the variable of a density must be a column, not <shape>")
PROPORTIONS_COUNT = Message(ShapeError, "<points> proportions cannot have <shapes> parameters")
PROBABILITIES_COUNT = Message(
    ShapeError, "<counts> counts cannot have <probabilities> probabilities"
)
TOO_MANY_ELEMENTS = Message(OversizeError, "a sum may have at most <limit> terms")
UNSETTLED = Message(InaccurateError, "<what> has not converged")
COMPLEX_ARGUMENT = Message(DomainError, "<name> of a complex number")
ARGUMENT_TOO_LARGE = Message(InaccurateError, "the argument of <name> is too large")
POLE = Message(InaccurateError, "<name> has a pole here")
ARRAY_ARGUMENT = Message(UnsupportedError, "<name> of something that is <shape> is not supported")
UNDEFINED_AT = Message(DomainError, "<name> is undefined at <value>")
EXPONENT_TOO_LARGE = Message(InaccurateError, "an exponent is too large")
DIVISION_BY_ZERO = Message(InaccurateError, "division by zero")
ROOT_OF_ROUNDING = Message(InaccurateError, "a root of something that is zero to rounding")
NO_REAL_POWER = Message(DomainError, "<value> has no real power <exponent>")
EIGEN_NOT_FINITE = Message(InaccurateError, "eigenvectors are taken of finite real matrices only")
EIGEN_NOT_SYMMETRIC = Message(
    UnsupportedError, "eigenvectors and roots are taken of symmetric matrices only"
)
NO_CHOLESKY = Message(DomainError, "a matrix that is not positive definite has no Cholesky factor")
NEARLY_SINGULAR = Message(
    InaccurateError, "division by zero, or a matrix that is singular to rounding"
)
MATRIX_NORM = Message(UnsupportedError, "of matrix norms only the Frobenius norm is known")
NOT_ENTRYWISE = Message(ShapeError, "cannot multiply <left> and <right> entrywise")
INTEGRAND_MISSED = Message(InaccurateError, "the integrand is zero wherever it was tried")
EMPTY_RANGE = Message(RejectedError, "the stated conditions leave no value to draw")
SEVERAL_PREIMAGES = Message(UnsupportedError, "the function takes the value <value> more than once")
NO_PREIMAGE = Message(InaccurateError, "the function does not take the value <value>")
TOO_MANY_UNKNOWNS = Message(OversizeError, "at most <limit> numbers are solved for")
DIVISION_BY_ARRAY = Message(ShapeError, "cannot divide by something that is <shape>")
MATRIX_TOO_LARGE = Message(
    LimitError, "a matrix may have at most <limit> rows and columns, not <size>"
)
UNSIZED = Message(UnsupportedError, "the <action> of a bare I or 0 depends on its size; write I_n")
NOT_SCALAR = Message(ShapeError, "<what> must be a scalar, but is <shape>")
SINGULAR = Message(InaccurateError, "division by zero, or a singular matrix")
VARYING_BOUND = Message(
    UnsupportedError, "<what> may not depend on a variable of integration or differentiation"
)
NOT_REAL = Message(InaccurateError, "<what> is not a real number")
NUMBER_TOO_LARGE = Message(LimitError, "<what> is too large")
NOT_WHOLE = Message(UnsupportedError, "<what> must be a whole number, but is <number>")

# evaluate
STRAY_DOTS = Message(
    MalformedError, "dots, or a range of indices, stand only in a sum, a product or a list"
)
OVERFLOW = Message(InaccurateError, "a value overflowed, or hit a pole")
UNSIZED_ONES = Message(UnsupportedError, r"give the length of a vector of ones, as in \mathbf{1}_n")
SIZE_BELOW_ONE = Message(RejectedError, "a size is less than 1")
TOO_MANY_TERMS = Message(LimitError, "a sum or product may have at most <limit> terms")
NO_POINT = Message(UnsupportedError, "a density needs its variable, as in N(x | m, v)")
NO_CASE = Message(DomainError, "no case applies")
DERIVATIVE_UNSETTLED = Message(InaccurateError, "the derivative could not be computed accurately")
DERIVATIVE_AXES = Message(
    UnsupportedError, "this derivative has more than two indices; take it entry by entry"
)
ONE_SIDED_LIMITS = Message(DomainError, "the limits from above and from below differ")
LIMIT_UNSETTLED = Message(InaccurateError, "the limit has not converged")
NO_SET = Message(UnsupportedError, "declare the set that this random variable lies in")
CONDITIONS_UNMET = Message(RejectedError, "no draw meets the conditions stated on <name>")
TOO_MANY_VARIABLES = Message(OversizeError, "a joint density may have <limit> variables")
GIVEN_ARBITRARY = Message(UnsupportedError, "to condition on a variable, give it a distribution")
WHICH_DENSITY = Message(
    AmbiguousError, r"say under which density the mean is taken, as in \mathbb{E}_q"
)
CIRCULAR_LAW = Message(UnsupportedError, "the distribution of <name> depends on itself")
MATRIX_INTEGRAL = Message(UnsupportedError, "only scalars and real vectors can be integrated over")
PART_OF_TABLE = Message(
    UnsupportedError, "an arbitrary density can be integrated over its whole range only"
)
RANGE_INTEGRAL = Message(
    UnsupportedError, "a range of variables can be integrated only in an arbitrary density"
)
RAGGED = Message(ShapeError, "the rows of a matrix differ in length")
BLOCK_SHAPE = Message(ShapeError, "a block that is <shape> stands where <rows> x <columns> is due")
UNSIZED_BLOCK = Message(
    UnsupportedError, "the size of a block I or 0 is unknown; write I_n, or name a zero block"
)
OBLONG_IDENTITY = Message(ShapeError, "an identity stands where a block is not square")
WHOLE_FAMILY = Message(UnsupportedError, "this cannot be computed over all the members of a family")
SEVERAL_OPTIMA = Message(InaccurateError, "the optimum is reached at more than one point")
NO_OPTIMUM = Message(InaccurateError, "no optimum was found inside the variable's range")
NO_SUCH_ENTRY = Message(
    UnsupportedError, "these subscripts pick no entry of something that is <shape>"
)
TOO_MANY_INDICES = Message(UnsupportedError, "arrays with <indices> indices are not supported")
UNKNOWN_PARTITION = Message(
    UnsupportedError, "the sizes of the blocks are unknown; declare the shape of one"
)
BLOCKS_DO_NOT_FIT = Message(RejectedError, "the blocks do not fit into <shape>")
UNCLEAR_RANGE = Message(
    AmbiguousError, "the range of this index is unclear; give the limits of the sum or product"
)
INFINITE_SET = Message(UnsupportedError, "a sum or product needs a finite set, or limits")
TOO_WILD = Message(RejectedError, "quadrature is not trusted on extreme values")
SERIES_DIVERGES = Message(DivergenceError, "the series diverges")
NO_VALUE = Message(UndeclaredError, "<name> has no value here; declare it")
NO_SUCH_INDEX = Message(OutOfRangeError, "<name> has no index <index>, only <first> to <last>")
NOT_A_FACTORISATION = Message(
    UnsupportedError, "a factorisation must be a product of densities, with explicit limits"
)
FACTOR_TWICE = Message(
    UnsupportedError, "in a factorisation each variable stands before a bar exactly once"
)
NOT_IN_JOINT = Message(OutOfRangeError, "<name> is not a variable of the joint density")
STATES_COINCIDE = Message(RejectedError, "two states of a variable cannot be told apart")
NOT_SMOOTH = Message(UnsupportedError, "an arbitrary density is not smooth in <name>")
NOT_A_VARIABLE = Message(
    UnsupportedError, "only a symbol, its square, or an entry of it can be a variable"
)
DOES_NOT_FIT = Message(ShapeError, "<part> does not fit its place in <whole>")
UNEVEN_SHIFT = Message(
    UnsupportedError, "the indices of the arguments do not follow the definition's"
)
CODOMAIN = Message(
    UnsupportedError, r"<name> may map into R^n, (a, \infty) or the positive definite matrices"
)
TOO_MUCH_WORK = Message(LimitError, "this takes more than the limit of <limit> operations")

# judge
PUT_INTO = Sentence("that is for the equation on line <line>, which this should solve")
DOES_NOT_FOLLOW = Message(
    UnstatedError,
    "this does not follow as written; it may rest on something that is said in words, or elsewhere",
)
ABSORBED = Message(
    InaccurateError, "the terms of a sum differ by more than 100 orders of magnitude"
)
OUTSIDE_SET = Sentence("the left side is not in the set")
SIDES_DIFFER = Sentence("the two sides differ")
NOT_RELATED = Sentence("the two sides are not so related")
THEN = Sentence("then <name>")
NOT_CONSTANT = Sentence("<quantity> is not constant")
NOT_CONSTANT_AT = Sentence("<headline>: it is <first> <where>, but <second> at <changed>")
THE_ENTRY = Sentence("the entry")
NOTHING_VARIES = Message(
    EmptyError, "neither side depends on the variable that the constant is free of"
)
ODD_ONE_OUT = Sentence("line <line> is the odd one out")
ODD_LEFT_SIDE = Sentence("the left side, on line <line>, is the odd one out")
CHAIN_BREAKS = Sentence("the chain breaks at line <line>")
SIZE_UNSAID = Message(
    UndeclaredError, r"nothing says what size <name> has; declare it, as in <name> \in \mathbb{R}^n"
)
ANTIDERIVATIVE = Message(
    AmbiguousError, "an integral without limits is read as one over the whole range"
)
PERHAPS_SUBSTITUTION = Message(
    UnstatedError, 'this is no identity; if it is a substitution, write "with" or "put" before it'
)
NO_REASON = Message(MalformedError, "an exemption needs a reason")
TRUE_SLIP = Sentence("this is shown as a slip, but it is <verdict>")
CONVERGES_IF = Sentence("it converges there if <condition>, which is not stated")
OTHER_SIDE_FINITE = Sentence("<problem>, while the <side> side is <value>, <where>")
ROUGHLY = Sentence("about <value>")
ONE_SIDE_ONLY = Message(
    UnstatedError,
    "this does not follow as written: only one side has <names>, and no equation nearby "
    "accounts for that",
)
AS_IT_STANDS = Sentence("as it stands")
AT_VALUES = Sentence("at <values>")
ON_LINE = Sentence("<text> (line <line>)")
ARE_INDEPENDENT = Sentence("the variables are independent")
IS_DIMENSION = Sentence("<name> is the dimension")
ONE_MEAN = Sentence("all expectations are over the same distribution")
ALL_VALUES = Sentence("the variables have no other values")
VARIES = Sentence("<name> is what varies")
PREMISE_TRUE_THERE = Sentence("the premise is true there")
NOT_EQUIVALENT = Sentence("that is for line <line>, which does not follow from this one")
MOMENTS_DIFFER = Sentence("the distribution has other moments")
BY_MOMENTS = Sentence("the moments up to order <order> were compared")
WHOLE_PRODUCT = Sentence("the logarithm is of the whole product")
OTHER_LAYOUT = Sentence("derivatives by a vector are in the transposed layout")
LOOSE_PROPORTION = Sentence(r"\propto means up to an added constant")
AS_COLUMN = Sentence("a list in brackets is a column")
OTHER_PRIME = Sentence("the prime has its other meaning here")
POWER_INSIDE = Sentence("E(...)^2 is the mean of the square")
OTHER_D = Sentence("d has its other meaning here, as a differential or a symbol")
IN_BITS = Sentence("information is in bits, so that log is to base 2")
WIDE_SLASH = Sentence("a slash divides by all of the product after it")
WHOLE_LOGARITHM = Sentence(r"a power after \ln(...) is that of the logarithm")
ADDED_CONSTANT = Sentence("the last term is any constant")
PREMISES_UNMET = Message(RejectedError, "no draw was found that meets the premises")
NO_SOLUTION = Message(InaccurateError, "no solution of the premises was found")
DEFINES = Sentence("gives a new name its meaning")
IS_PREMISE = Sentence("taken as a premise for the lines that follow")
IS_CONDITION = Sentence("taken as a condition")
IS_UPDATE = Sentence("an update, which claims nothing")
REDEFINES = Sentence("differs from the earlier meaning of this name, and replaces it")
DECLARES = Sentence("says what a name ranges over")
IS_DISTRIBUTION = Sentence("taken as the variable's distribution")
PERHAPS_PREMISE = Message(
    UnstatedError,
    'this is no identity; if it is meant as a premise, bring it in with "suppose that", or mark'
    " it % check: assume",
)
PERHAPS_REDEFINITION = Message(
    UnstatedError,
    "this differs from the earlier meaning of the name; if it is meant to replace it, write :=",
)
MAY_REST_ON_UNREAD = Message(
    UnstatedError,
    "this is false without the assumption on line <line>, which was not understood: <problem>",
)
MAY_REST_ON = Message(
    UnstatedError,
    "this is false unless the relation on line <line> is assumed; if it is, bring it in with "
    '"suppose that"',
)
NOT_ASSERTED = Message(
    UnstatedError, "this is false in general, as the words before it may mean to say"
)
MAY_REST_ON_WORDS = Message(
    UnstatedError,
    "this is false without what line <line> assumes in words; state that as mathematics",
)
WAS_NOT_UNDERSTOOD = Sentence("line <line> was not understood: <problem>")
TWO_DEPENDENCES = Message(
    AmbiguousError, "this is true only if the premises are ignored; define the symbol with :="
)
UP_TO_FACTOR = Sentence("up to a constant factor")
UP_TO_TERM = Sentence("up to a constant")
TRUE_ON = Sentence("true <manner>on <count> random draws")
BOTH_VOID = Message(
    EmptyError, "both sides are zero, as a sum is empty or a point lies outside a density's support"
)

# report and command
BROKE_DOWN = Message(InternalError, "the checker broke down after this line (<error>)")
PROVIDED = Sentence(", if <conditions>")
GIVEN_THAT = Sentence("it was read so that <conditions>")
FAULT_IS_EARLIER = Sentence("the fault is on line <line>")
IN_CELL = Sentence("(cell <number>, line <line>)")
FILE_TOO_LARGE = Message(LimitError, "the file is larger than <limit> MB")
NOT_UTF8 = Message(UnreadableError, "the file is not UTF-8 text: save it as UTF-8")
CANNOT_OPEN = Message(UnreadableError, "cannot read the file: <reason>")
HOLDS_IF = Sentence("it holds if `<old>` is `<new>`")
