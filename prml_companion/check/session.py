"""Walk through a note: keep its declarations, and judge each displayed relation."""

import copy
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from .chains import judge_chain, start_line
from .declarations import declare
from .definitions import define
from .documents import Enter, Event, Heading, Leave, Macros, Math, Unreadable
from .errors import CheckError, DomainError, UnboundIndexError
from .grammar.names import as_name
from .macros import MacroTable
from .rows import Row, split_rows
from .scope import Draw, Scope
from .spelling import respell
from .statements import Statement, read_statements
from .tokens import Tokens, lex, spelled
from .trials import Outcome
from .verdict import Status, Verdict

_DIRECTIVE = 100  # the level of a directive's body, below every heading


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
        """Inline math claims nothing, so only a declaration that cannot be read is reported."""
        statements = []
        with suppress(CheckError):
            statements = self._statements(split_rows(math.tex), math.line)
        for statement in statements:
            with suppress(CheckError):
                if self._without_definitions(statement) is statement:
                    declare(statement, self.scope, constrains=True)
        return []

    def _without_definitions(self, chain: Statement) -> Statement:
        """Record what the chain defines at either end, and return the rest of it."""
        pattern, sides = chain.pattern, chain.sides
        if pattern[:1] in ((":=",), ("=",)) and not (
            pattern[0] == "=" and r"\dots" in spelled(sides[1][-5:-1]) and "," in spelled(sides[1])
        ):
            if define(sides[0], sides[1], self.scope, explicit=pattern[0] == ":="):
                rest = replace(
                    chain, sides=sides[1:], relations=chain.relations[1:], notes=chain.notes[1:]
                )
                return replace(rest, relations=[]) if rest.pattern == (r"\in",) else rest
        last = pattern[-1] if pattern else ""
        names_blocks = last == "=" and spelled(sides[-1][:1]) == r"\matrix"
        if last in (":=", "=:") or names_blocks:
            if define(sides[-1], sides[-2], self.scope, explicit=last == "=:"):
                return replace(chain, sides=sides[:-1], relations=chain.relations[:-1])
        return chain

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
        conditions = [s for s in statements if s.trailing and self._is_side_condition(s)]
        outer = self.scope
        verdicts = []
        groups: list[list[Statement]] = []
        for statement in statements:
            if any(statement is condition for condition in conditions):
                continue
            if statement.implied and groups:
                groups[-1].append(statement)
            else:
                groups.append([statement])
        for group in groups:
            solving = len(group) > 1 or group[0].implied
            chains = []
            for statement in group:
                marked = any(rows[r.row].mark for r in statement.relations if r.text != ":=")
                refuting = marked and statement.pattern[0] != ":="
                if refuting or (solving and ":=" not in statement.pattern):
                    chains.append(statement)
                    continue
                rest = self._without_definitions(statement)
                if rest is not statement or not declare(statement, outer, constrains=False):
                    chains.append(rest)
                self._last_side = statement.sides[-1]
            chains = [_as_claims(chain) for chain in chains if chain.relations]
            scope = outer.child() if conditions else outer
            for condition in conditions:
                declare(condition, scope if chains else outer, constrains=True)
            exempt = [
                {k for k, r in enumerate(c.relations) if rows[r.row].mark == "exempt"}
                for c in chains
            ]
            judged = self._judge(chains, exempt, scope, solving)
            for chain, outcomes in zip(chains, judged, strict=True):
                for at, outcome in enumerate(outcomes):
                    line = start_line(chain, at + 1)
                    verdicts.append(
                        self._verdict(math, rows, chain.relations[at].row, line, outcome)
                    )
        return verdicts

    def _is_side_condition(self, statement: Statement) -> bool:
        """As in ``..., \\quad i \\ne j``: it follows a claim, and bounds a drawn or new symbol."""
        if {"=", ":=", r"\propto", r"\sim", r"\to"}.intersection(statement.pattern):
            return (
                statement.pattern == ("=",)
                and r",\dots," in spelled(statement.sides[1])
                and statement.sides[1][0].kind == "number"
            )
        names = filter(None, map(as_name, statement.sides))
        return statement.pattern[:1] == (r"\in",) or any(
            isinstance(self.scope.symbols.get(name.key), Draw | None)
            and name.sup is None
            and name.sub is None
            for name in names
        )

    def _judge(
        self, chains: list[Statement], exempt: list[set[int]], scope: Scope, solving: bool
    ) -> list[list[Outcome]]:
        def judge_all(scope: Scope) -> list[list[Outcome]]:
            return [
                judge_chain(c, scope, self._seed, skip)
                for c, skip in zip(chains, exempt, strict=True)
            ]

        judged = judge_all(scope)
        if not solving or not chains or judged[0][-1].status == "holds":
            return judged
        # The first equation is no identity, so it needs a solution: a definition, or the last line.
        last = chains[-1]
        name = as_name(last.sides[0])
        key = (name if name.sup_is_label else name._replace(sup=None)).key if name else ""
        if (
            name
            and len(chains) > 1
            and last.pattern[0] == "="
            and isinstance(scope.symbols.get(key), Draw | None)
            and not any(
                isinstance(getattr(scope.families.get(stem), "meaning", None), tuple)
                for stem, _ in name.stems()
            )
        ):
            inner = scope.child() if key in scope.symbols else scope
            define(last.sides[0], last.sides[1], inner, explicit=True)
            judged = judge_all(inner)
            judged[-1][0] = judged[-2][-1]  # the solution is right if it solves the line before
            return judged
        letters = {token.text for chain in chains for side in chain.sides for token in side}
        meanings = {**scope.symbols, **{stem: f.meaning for stem, f in scope.families.items()}}
        if any(
            not isinstance(m, Draw) and k.lstrip("*").split("_")[0].split("^")[0] in letters
            for k, m in meanings.items()
        ):
            return judged
        advice = Outcome(
            "unchecked", "define the solution with :=, so that each equation can be tried at it"
        )
        return [[advice if o.status == "fails" else o for o in outcomes] for outcomes in judged]

    def _verdict(
        self, math: Math, rows: list[Row], row: int, line: int, outcome: Outcome
    ) -> Verdict:
        status: Status = outcome.status
        message = outcome.message
        if rows[row].mark == "exempt":
            reason = rows[row].mark_reason
            status, message = (
                ("exempt", reason) if reason else ("unchecked", "an exemption needs a reason")
            )
        elif rows[row].mark == "refute" and status == "holds":
            status, message = "fails", f"this is shown as a slip, but it is {message}"
        elif rows[row].mark == "refute":
            if status == "fails" or isinstance(outcome.cause, DomainError | UnboundIndexError):
                status, message = "refuted", message.split("; declare it")[0]
        return Verdict(self._name, line, status, message, math.line, row)


def _as_claims(chain: Statement) -> Statement:
    """A sign of definition that defines nothing, such as an identity's \\equiv, is an equality."""
    relations = [r._replace(text="=") if r.text in (":=", "=:") else r for r in chain.relations]
    return replace(chain, relations=relations)
