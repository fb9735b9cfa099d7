"""Take a formula through the first four stages, for the tests of what comes out of them."""

from prml_companion.check.meaning.chains import read_chain
from prml_companion.check.meaning.inline import read_inline
from prml_companion.check.meaning.readings import Reading
from prml_companion.check.meaning.scope import Builtins, Scope
from prml_companion.check.numerics.densities import DENSITIES
from prml_companion.check.numerics.functions import FUNCTIONS
from prml_companion.check.syntax import read_statements
from prml_companion.check.tex import split_rows


def scope_of(*declarations, within=None):
    scope = within.child() if within else Scope(Builtins(FUNCTIONS, DENSITIES))
    for tex in declarations:
        read_inline(read_statements(split_rows(tex)), scope, None)
    return scope


def claim_of(tex, scope):
    (statement,) = read_statements(split_rows(tex))
    return read_chain(statement, Reading(scope)).claim(0)
