"""``prml-check`` and the Python functions behind it, as a user meets them."""

import io
import json
import os
import subprocess
import sys
from importlib.metadata import version

import nbformat
import pytest

from prml_companion.check import Report, Verdict, check_file, check_text, cli, notes

HOLDS = "Let $a, b > 0$.\n\n$$\\ln(ab) = \\ln a + \\ln b$$\n"
FAILS = HOLDS + "\n$$\n\\ln(a + b)\n= \\ln a + \\ln b\n$$\n"
UNCHECKED = HOLDS + "\n$$a + c = c + a$$\n"
EXEMPT = "$$\na + c = c + a % check: exempt an axiom\n$$\n"
SLIP = HOLDS + "\n$$\na + b = ab % check: refute\n$$\n"


@pytest.fixture
def write(tmp_path):
    def write(*texts, suffix=".md"):
        paths = [tmp_path / f"note{number}{suffix}" for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return [str(path) for path in paths]

    return write


@pytest.mark.parametrize(
    ("texts", "status"),
    [
        ([HOLDS], 0),
        ([EXEMPT], 0),
        ([SLIP], 0),
        ([HOLDS, "Only prose."], 0),
        ([UNCHECKED, FAILS], 1),
        ([HOLDS, UNCHECKED], 2),
        ([HOLDS + "$$ a = "], 2),
        (["", "Let $a > 0$."], 2),
    ],
)
def test_exit_status(write, texts, status):
    assert cli.main(write(*texts)) == status


def test_json_agrees_with_the_function_and_leaves_out_refuted_slips(write, capsys):
    (path,) = write(FAILS + SLIP)
    cli.main([path, "--json", "--seed", "3"])
    report = check_file(path, seed=3)
    assert json.loads(capsys.readouterr().out) == [
        {"file": path, "line": v.line, "status": v.status, "message": v.message} for v in report
    ]
    assert [(v.line, v.status) for v in report] == [(3, "holds"), (7, "fails"), (11, "holds")]
    assert [v.line for v in report.refuted] == [14]


def test_only_faults_are_listed_unless_verbose(write, capsys):
    (path,) = write(FAILS)
    cli.main([path])
    fault, summary = capsys.readouterr().out.splitlines()
    assert fault.startswith(f"{path}:7: fails: ")
    assert summary == "1 holds, 1 fails"
    cli.main([path, "--verbose"])
    assert f"{path}:3: holds" in capsys.readouterr().out


def test_it_carries_on_after_bad_files(write, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(notes, "MAX_BYTES", 1000)
    paths = [str(tmp_path / "absent.md"), str(tmp_path), *write(b"a\n\xff", "a" * 1001, FAILS)]
    assert cli.main(["--json", *paths]) == 1
    entries = json.loads(capsys.readouterr().out)
    assert [entry["status"] for entry in entries] == ["unchecked"] * 4 + ["holds", "fails"]
    assert "No such file" in entries[0]["message"]
    assert (entries[2]["line"], "UTF-8" in entries[2]["message"]) == (2, True)
    assert "larger than" in entries[3]["message"]


def test_a_fault_of_the_checker_is_unchecked(capsys, monkeypatch):
    def broken(path, seed):
        yield Verdict(path, 4, "holds", "")
        raise KeyError("x")

    monkeypatch.setattr(cli, "judge_file", broken)
    assert cli.main(["a.md"]) == 2
    assert "a.md:4: unchecked: the checker broke down" in capsys.readouterr().out


def test_a_notebook_verdict_names_the_cell(write):
    cells = [nbformat.v4.new_code_cell("raise SystemExit"), nbformat.v4.new_markdown_cell(FAILS)]
    text = nbformat.writes(nbformat.v4.new_notebook(cells=cells))
    failure = check_file(write(text, suffix=".ipynb")[0])[1]
    assert failure.message.endswith("(cell 2, line 7)")
    assert text.split("\n")[failure.line - 1].strip().startswith('"= ')


def test_the_example_in_the_help_holds(capsys):
    with pytest.raises(SystemExit):
        cli.main(["--help"])
    assert [verdict.status for verdict in check_text(capsys.readouterr().out)] == ["holds"]


def test_version(capsys):
    with pytest.raises(SystemExit):
        cli.main(["--version"])
    assert capsys.readouterr().out == f"prml-check {version('prml-companion')}\n"


def test_progress_shows_in_a_terminal(write, monkeypatch):
    import tqdm

    terminal, bar = io.StringIO(), tqdm.tqdm
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setattr(bar, "monitor_interval", 0)
    monkeypatch.setattr(tqdm, "tqdm", lambda **options: bar(**options | {"delay": 0}))
    assert cli.main(write(HOLDS)) == 0
    assert "relations" in terminal.getvalue()


def test_many_files_keep_their_order_in_a_real_process(write):
    prose = "Words, and more of them.\n" * 2000
    paths = write(prose + FAILS, prose + UNCHECKED, "$$ é = 1 + 二 $$")
    done = subprocess.run(
        [sys.executable, "-m", "prml_companion.check", *paths],
        capture_output=True,
        text=True,
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
    )
    assert (done.returncode, done.stderr) == (1, "")
    assert [line.split(".md:")[0] + ".md" for line in done.stdout.splitlines()[:-1]] == paths


def test_a_note_stays_text_in_html_and_in_a_terminal():
    report = Report([Verdict("<i>.md", 1, "unchecked", "<script>\x1b[2J")])
    assert "<script>" not in report._repr_html_()
    assert "&lt;i&gt;.md" in report._repr_html_()
    assert "\x1b" not in str(report)


@pytest.mark.parametrize(
    "arguments", [{"seed": -1}, {"seed": 0.5}, {"format": "html"}, {"text": b"$a$"}]
)
def test_bad_arguments_are_named(arguments):
    with pytest.raises((TypeError, ValueError), match=next(iter(arguments))):
        check_text(**{"text": HOLDS} | arguments)
