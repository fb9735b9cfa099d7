"""``prml-check`` where people work: with a preamble, as a hook, and in GitHub Actions."""

import json
import re
from pathlib import Path

import pytest
import yaml

from prml_companion.check import check_text, cli
from prml_companion.check.notes import FORMATS

PREAMBLE = r"""\documentclass{article}
\usepackage{amsmath}
\newcommand{\sq}[1]{\left(#1\right)^2}  % a comment
\DeclareMathOperator{\trace}{tr}
"""
NEEDS_MACROS = r"$$\sq{s + t} = s^2 + 2st + t^2$$"
FALSE = "\n$$(s - t)^2 = s^2 + 2st + t^2$$\n"
UNDECIDED = "$$s + t = 2 s u$$\n"
(HOOK,) = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text("utf-8"))


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(text, name="note.md"):
        Path(name).write_text(text, encoding="utf-8")
        return name

    return write


def test_a_preamble_gives_macros_their_meaning(write):
    assert cli.main([write(NEEDS_MACROS)]) == 2
    assert cli.main(["--macros", write(PREAMBLE, "main.tex"), "note.md"]) == 0
    assert check_text(NEEDS_MACROS, macros=PREAMBLE).exit_status == 0


def test_the_macros_of_one_note_do_not_reach_the_next(write):
    first = write(r"$\renewcommand{\sq}[1]{#1}$ $$\sq{2} + 1 = 3$$", "first.md")
    assert cli.main(["--macros", write(PREAMBLE, "main.tex"), first, write(NEEDS_MACROS)]) == 0


def test_a_missing_preamble_is_named(write, capsys):
    with pytest.raises(SystemExit):
        cli.main(["--macros", "absent.sty", write(NEEDS_MACROS)])
    assert "--macros: absent.sty" in capsys.readouterr().err


def test_a_path_is_not_taken_for_a_preamble():
    with pytest.raises(TypeError, match="macros"):
        check_text(NEEDS_MACROS, macros=Path("main.tex"))


@pytest.mark.parametrize(("text", "status"), [(UNDECIDED, 0), ("Only prose.", 0), (FALSE, 1)])
def test_the_hook_stops_a_commit_only_for_a_false_line(write, text, status):
    name = write(text)
    assert cli.main([*HOOK["args"], name]) == status
    assert Path(name).read_text("utf-8") == text


def test_the_hook_does_not_pass_a_file_that_it_could_not_read(write):
    Path(write("")).write_bytes(b"\xff\xfe$$1 = 2$$")
    assert cli.main([*HOOK["args"], "note.md"]) == 2


def test_the_hook_takes_every_format():
    assert all(re.search(HOOK["files"], f"note{suffix}") for suffix in FORMATS)


def test_faults_are_annotated_in_github_actions(write, monkeypatch, capsys):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.delenv("GITHUB_WORKSPACE", raising=False)
    cli.main([write(UNDECIDED + FALSE)])
    *_, warning, error = capsys.readouterr().out.splitlines()
    assert warning.startswith("::warning file=note.md,line=1,")
    assert error.startswith("::error file=note.md,line=3,")
    assert "it holds if `+ 2st` is `- 2st`" in error
    cli.main(["--json", "note.md"])
    assert len(json.loads(capsys.readouterr().out)) == 2


def test_a_note_cannot_give_github_a_command(write, monkeypatch, capsys):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    cli.main([write("$$1 + 1 = 3 % ::notice::hello\n$$")])
    first, *quoted, resume, _ = capsys.readouterr().out.splitlines()
    assert first == f"::stop-commands::{resume.strip(':')}"
    assert any("::notice::hello" in line for line in quoted)
