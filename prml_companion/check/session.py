"""Walk through a note: keep its declarations, and judge each displayed relation."""

import copy
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from .asides import allowing_for_aside, is_special_case
from .assumptions import declare, is_range
from .chains import judge_chain, start_line
from .definitions import without_definitions
from .documents import Enter, Event, Heading, Leave, Macros, Math, Unreadable
from .errors import CheckError, DomainError, UnboundIndexError, UndeclaredError
from .grammar.names import as_name
from .grammar.parser import is_known_command
from .implications import judge_implications
from .macros import MacroTable
from .rows import Row, split_rows
from .scope import Draw, Scope
from .spelling import respell
from .statements import ORDERINGS, Statement, read_statements
from .tokens import Token, Tokens, lex, top_level
from .trials import Outcome
from .verdict import Status, Verdict

_DIRECTIVE = 100  # the level of a directive's body, below every heading
_REFUTES = (DomainError, UnboundIndexError)


def judge_events(events: Iterable[Event], name: str, seed: int = 0) -> Iterator[Verdict]:
    """The verdicts on a note, in order."""
    session = Session(name, seed)
    for event in events:
        yield from session.feed(event)


class Session:
    """The state of reading one note."""

    def __init__(self, name: str, seed: int = 0) -> None:
        self._name, self._seed = name, seed
        self._macros = MacroTable()
        self._sections: list[tuple[int, Scope]] = [(0, Scope())]
        self._last_side: Tokens = ()
        self._unread: dict[str, str] = {}

    def fork(self) -> "Session":
        """A copy that can be fed without changing this one."""
        other = copy.copy(self)
        other._macros = copy.deepcopy(self._macros)
        other._sections = [(level, scope.child()) for level, scope in self._sections]
        return other

    @property
    def scope(self) -> Scope:
        return self._sections[-1][1]

    def feed(self, event: Event) -> list[Verdict]:
        if isinstance(event, Heading):
            while event.level <= self._sections[-1][0] < _DIRECTIVE:
                self._sections.pop()
            self._sections.append((event.level, self.scope.child()))
        elif isinstance(event, Enter):
            self._sections.append((_DIRECTIVE, self.scope.child()))
        elif isinstance(event, Leave):
            while len(self._sections) > 1 and self._sections.pop()[0] != _DIRECTIVE:
                pass
        elif isinstance(event, Unreadable):
            return [Verdict(self._name, event.line, "unchecked", event.message, event.line)]
        else:
            try:
                if isinstance(event, Macros):
                    self._macros.expand(lex(event.tex, event.line))
                    return []
                return self._display(event) if event.display else self._inline(event)
            except (CheckError, RecursionError) as error:
                message = str(error) if isinstance(error, CheckError) else "nested too deep"
                return [Verdict(self._name, event.line, "unchecked", message, event.line)]
        return []

    def _statements(self, rows: list[Row], line: int) -> list[Statement]:
        return read_statements(
            [
                respell(self._macros.expand(lex(row.tex, line + row.line, number)))
                for number, row in enumerate(rows)
            ]
        )

    def _inline(self, math: Math) -> list[Verdict]:
        """Inline math claims nothing. A declaration that is not understood is mentioned later."""
        statements = []
        with suppress(CheckError):
            statements = self._statements(split_rows(math.tex), math.line)
        for statement in statements:
            try:
                if without_definitions(statement, self.scope) is statement:
                    declare(statement, self.scope, constrains=True)
            except CheckError as error:
                for token in statement.sides[0] if statement.pattern[0] != "=" else ():
                    self._unread[token.text] = f"; line {math.line} was not understood: {error}"
        return []

    def _display(self, math: Math) -> list[Verdict]:
        rows = split_rows(math.tex)
        try:
            statements = self._statements(rows, math.line)
        except CheckError as error:
            if not all(row.mark == "exempt" for row in rows):
                raise
            outcome = Outcome("unchecked", str(error))
            return [self._verdict(math, rows, 0, math.line + rows[0].line, outcome)]
        if statements and statements[0].relations and not statements[0].sides[0]:
            statements[0].sides[0] = self._last_side
        for token in filter(None, map(_unknown_relation, statements)):
            if not rows[token.row].mark:
                raise CheckError(f"the command {token.text} is not known")
        conditions = []
        groups: list[list[Statement]] = []
        for statement in statements:
            if statement.trailing and _is_side_condition(statement, self.scope):
                conditions.append(statement)
            elif statement.implied and groups:
                groups[-1].append(statement)
            else:
                groups.append([statement])
        verdicts = [v for group in groups for v in self._group(group, conditions, math, rows)]
        if self.scope.aside and is_special_case(self.scope.aside):
            self.scope.aside = None  # "for N = 1" speaks of the next display alone
        return verdicts

    def _group(
        self, group: list[Statement], conditions: list[Statement], math: Math, rows: list[Row]
    ) -> Iterator[Verdict]:
        """The verdicts on one statement, or on several that are joined by implications."""
        solving = len(group) > 1 or group[0].implied
        for condition in conditions:  # what a definition ranges over must come before it
            if ":=" in group[0].pattern:
                declare(condition, self.scope, constrains=True)
        chains = []
        for statement in group:
            marked = any(rows[relation.row].mark for relation in statement.relations)
            rest = statement
            if ":=" in statement.pattern or not (marked or solving):
                rest = without_definitions(statement, self.scope)
                if rest is statement and declare(statement, self.scope, constrains=False):
                    continue
            self._last_side = statement.sides[-1]
            chains += [_as_claims(rest)] if rest.relations else []
        scope = self.scope.child() if conditions and chains else self.scope
        for condition in conditions:
            declare(condition, scope, constrains=True)

        def judge_all(scope: Scope) -> list[list[Outcome]]:
            exempt = {number for number, row in enumerate(rows) if row.mark == "exempt"}
            return [judge_chain(chain, scope, self._seed, exempt) for chain in chains]

        judged = judge_implications(chains, scope, judge_all) if solving else judge_all(scope)
        if not any(row.mark for row in rows):
            judged = allowing_for_aside(judged, chains, scope, judge_all)
        for chain, outcomes in zip(chains, judged, strict=True):
            for at, outcome in enumerate(outcomes):
                row, line = chain.relations[at].row, start_line(chain, at + 1)
                yield self._verdict(math, rows, row, line, outcome)

    def _verdict(
        self, math: Math, rows: list[Row], row: int, line: int, outcome: Outcome
    ) -> Verdict:
        status: Status = outcome.status
        message = outcome.message
        if isinstance(outcome.cause, UndeclaredError):
            letter = re.sub(r"\\(?:mathbf|boldsymbol)\{(.*?)\}", r"\1", outcome.cause.name)
            message += self._unread.get(re.split("[_^(]", letter)[0], "")
        if rows[row].mark == "exempt":
            reason = rows[row].mark_reason
            status, message = (
                ("exempt", reason) if reason else ("unchecked", "an exemption needs a reason")
            )
        elif rows[row].mark == "refute" and status == "holds":
            status, message = "fails", f"this is shown as a slip, but it is {message}"
        elif rows[row].mark == "refute" and (
            status == "fails" or isinstance(outcome.cause, _REFUTES)
        ):
            status, message = "refuted", message.split("; declare it")[0]
        return Verdict(self._name, line, status, message, math.line, row)


def _unknown_relation(statement: Statement) -> Token | None:
    """A display without a relation may have one that is an undefined macro."""
    for _, token in top_level(statement.sides[0] if not statement.relations else ()):
        if token.kind == "op" and token.text[1:].isalpha() and not is_known_command(token.text):
            return token
    return None


def _as_claims(chain: Statement) -> Statement:
    """A sign of definition that defines nothing, such as an identity's \\equiv, is an equality."""
    relations = [r._replace(text="=") if r.text in (":=", "=:") else r for r in chain.relations]
    return replace(chain, relations=relations)


def _is_side_condition(statement: Statement, scope: Scope) -> bool:
    """As in ``..., \\quad i \\ne j``: it gives a range, or bounds a drawn or new symbol."""
    if statement.pattern[:1] == (r"\in",) or is_range(statement):
        return True
    if not ORDERINGS.union([r"\ne"]).issuperset(statement.pattern):
        return False
    return any(
        name.sub is None
        and name.sup is None
        and isinstance(scope.symbols.get(name.key), Draw | None)
        for name in filter(None, map(as_name, statement.sides))
    )
