"""``prml-check`` and the Python functions behind it, as a user meets them."""

import io
import json
import os
import subprocess
import sys
from dataclasses import asdict
from importlib.metadata import version

import nbformat
import pytest

from prml_companion.check import Report, Verdict, check_file, check_text, cli
from prml_companion.check.diagnostics import limits

COMMAND = [sys.executable, "-m", "prml_companion.check"]
HOLDS = "Let $a, b > 0$.\n\n$$\\ln(ab) = \\ln a + \\ln b$$\n"
FAILS = HOLDS + "\n$$\n\\ln(a + b)\n= \\ln a + \\ln b\n$$\n"
UNCHECKED = HOLDS + "\n$$a + c = 2a$$\n"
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
        (["Let $a > 0$.\n\n$$b := 2a$$"], 2),
        ([HOLDS + "\n$$c := 2a$$"], 0),
    ],
)
def test_exit_status(write, texts, status):
    assert cli.main(write(*texts)) == status


def records(capsys):
    return json.loads(capsys.readouterr().out)


def test_json_agrees_with_the_function_and_lists_every_record(write, capsys):
    (path,) = write(FAILS + SLIP + "\n$$c := 2a$$")
    cli.main([path, "--json", "--seed", "3"])
    report = check_file(path, seed=3)
    fields = ("file", "line", "column", "end_column", "status", "code", "message")
    assert records(capsys) == [
        {name: getattr(v, name) for name in fields}
        | {"assumptions": list(v.assumptions), "repair": v.repair and asdict(v.repair)}
        for v in report.all
    ]
    assert [(v.line, v.status) for v in report] == [
        (3, "holds"),
        (7, "fails"),
        (11, "holds"),
        (17, "defined"),
    ]
    assert [v.line for v in report.refuted] == [14]
    assert len(report.all) == 5


def test_a_record_gives_its_columns_and_only_the_assumptions_that_it_uses(write, capsys):
    row = r"$$\sqrt{a^2} = a + 0$$"
    cli.main([*write(f"Let $a > 0$ and $b < 0$.\n\n{row}"), "--json"])
    (record,) = records(capsys)
    assert row[record["column"] - 1 : record["end_column"] - 1] == "a + 0"
    assert record["assumptions"] == ["a > 0"]


def test_only_faults_are_listed_unless_verbose(write, capsys):
    (path,) = write(FAILS)
    cli.main([path])
    fault, *details, summary = capsys.readouterr().out.splitlines()
    assert fault.startswith(f"{path}:7:3: fails: ")
    assert not any(path in line for line in details)
    assert summary == "1 holds, 1 fails"
    cli.main([path, "--verbose"])
    assert f"{path}:3:13: holds" in capsys.readouterr().out


def test_it_carries_on_after_bad_files(write, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 1000)
    paths = [str(tmp_path / "absent.md"), *write(b"a\n\xff", "a" * 1001, FAILS)]
    assert cli.main(["--json", *paths]) == 1
    assert [(entry["line"], entry["status"], entry["code"]) for entry in records(capsys)] == [
        (1, "unchecked", "unreadable"),
        (2, "unchecked", "unreadable"),
        (1, "unchecked", "limit"),
        (3, "holds", "agrees"),
        (7, "fails", "differs"),
    ]


def test_a_folder_is_searched_in_order_without_what_is_hidden_or_built(tmp_path, capsys):
    notes = ["a.md", "b.TEX", "z.qmd", "one/c.md", "one/deep/d.md", "two/a.md"]
    others = ["a.txt", ".draft.md", ".git/a.md", "_build/a.md", "one/node_modules/a.md"]
    for name in sorted(notes + others, reverse=True):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(HOLDS if name in notes else FAILS)
    assert cli.main([str(tmp_path), "--json"]) == 0
    assert [entry["file"] for entry in records(capsys)] == [str(tmp_path / n) for n in notes]
    assert cli.main([str(tmp_path / "_build")]) == 1


def test_an_empty_folder_is_no_success(tmp_path):
    assert cli.main([str(tmp_path)]) == 2


@pytest.mark.parametrize(("options", "status"), [([], 1), (["--format", "tex"], 0)])
def test_standard_input_has_the_format_that_is_asked_for(options, status, monkeypatch, capsys):
    text = HOLDS + "\nIn TeX this is a comment: %\\[ a + a = 3a \\]\n"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    assert cli.main(["-", "--json", *options]) == status
    assert {entry["file"] for entry in records(capsys)} == {"<stdin>"}


def test_strict_takes_no_premise_from_the_prose(write):
    paths = write("Let $a, b > 0$. Suppose that $ab = 1$. Then\n\n$$a^2 b = a$$")
    assert cli.main(paths) == 0
    assert cli.main([*paths, "--strict"]) == 1


def test_an_embedded_image_does_not_count_towards_the_length(write):
    image = f"![plot](data:image/png;base64,{'iVBO' * 10**6})\n\n"
    report = check_file(*write(image + FAILS))
    assert [(v.line, v.status) for v in report] == [(5, "holds"), (9, "fails")]


@pytest.mark.skipif(os.name != "posix", reason="It closes a file descriptor as a shell does.")
@pytest.mark.parametrize(("closing", "text", "status"), [("", FAILS, 1), (">&-", HOLDS, 0)])
def test_a_closed_output_changes_no_exit_status(write, closing, text, status):
    reader, writer = os.pipe()
    os.close(reader)  # as "head" does, once it has had its fill
    command = ["sh", "-c", f'"$@" {closing}', "sh", *COMMAND, *write(text)]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (status, b"")


def test_a_fault_of_the_checker_is_unchecked(capsys, monkeypatch):
    def broken(path, options):
        yield Verdict(path, 4, "holds", "")
        raise KeyError("x")

    monkeypatch.setattr(cli, "judge_file", broken)
    assert cli.main(["a.md", "--json"]) == 2
    assert [(entry["line"], entry["code"]) for entry in records(capsys)][1:] == [(4, "internal")]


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
        [*COMMAND, *paths],
        capture_output=True,
        text=True,
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
    )
    assert (done.returncode, done.stderr) == (1, "")
    faults = [line for line in done.stdout.splitlines() if ".md:" in line]
    assert [line.split(".md:")[0] + ".md" for line in faults] == paths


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
