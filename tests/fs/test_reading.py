import os
import tracemalloc

import pytest

import sample_files as make
from dma_core import Call


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Größe: 5 €", "utf-8-sig"),
        ("Zoë \ufffd", "utf-8"),
        ("Größe: 5 €", "utf-16"),
        ("Größe: 5 €", "utf-16-le"),
        ("Größe: 5 €", "cp1252"),
        ("Привет, это список покупок на завтра: молоко и хлеб", "cp1251"),
        ("これは明日の買い物リストです。牛乳とパンを買います。", "cp932"),
    ],
)
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_text_is_read_in_its_own_encoding_and_line_ends(home, text, encoding, newline):
    home.write("a.txt", f"{text}{newline}end".encode(encoding))
    assert home.call("read_file", path="a.txt").text == f"~/a.txt:\n{text}\nend"


@pytest.mark.parametrize("ending", [".pdf", ".docx", ".odt", ".html"])
def test_documents_give_their_text(home, ending):
    home.write(f"a{ending}", make.WRITERS[ending]("Total 187 EUR"))
    result = home.call("read_file", path=f"a{ending}")
    assert (result.text, result.foreign) == (f"~/a{ending}:\nTotal 187 EUR", False)


def test_mail_is_foreign_wherever_it_lies(home):
    home.write("Documents/a.eml", make.WRITERS[".eml"]("Pay now"))
    for result in (home.call("read_file", path="a.eml"), home.call("read_file", path="a.eml", part="end")):
        assert result.text.endswith("Pay now")
        assert result.foreign


def test_a_receipt_that_quotes_mail_is_foreign(home):
    home.write("a.eml", "Subject: Bill\n\nPay now\n")
    assert home.call("edit_file", path="a.eml", old="now", new="later").foreign


def test_a_protected_pdf_and_a_scan_say_what_they_are(home):
    home.environ["PATH"] = str(home.path / "none")
    home.write("locked.pdf", make.encrypted(make.pdf("secret"), "pw"))
    home.write("scan.pdf", make.pdf(make.picture("x")))
    assert "protected by a password" in home.call("read_file", path="locked.pdf").text
    assert "install Tesseract" in home.call("read_file", path="scan.pdf").text


@pytest.mark.parametrize("part", [{}, {"part": "end"}])
def test_a_document_that_was_read_in_part_says_so(home, part):
    home.environ["PATH"] = str(home.path / "none")
    home.write("a.pdf", make.pdf("Cover", make.picture("x")))
    text = home.call("read_file", path="a.pdf", **part).text
    assert text.endswith("Cover\n[It has 1 scanned page that could not be read.]")


@pytest.mark.parametrize(
    ("name", "content", "text"),
    [
        ("a.png", b"\x89PNG\0\0\0\1\0\0", "binary file (image/png, 10 B)"),
        ("a.txt", b"", "is empty"),
        ("a.pdf", b"%PDF-1.4 junk", "a.pdf is damaged"),
        ("a.docx", b"PK\x03\x04junk", "a.docx is damaged"),
    ],
)
def test_what_has_no_text_is_described(home, name, content, text):
    home.write(name, content)
    assert text in home.call("read_file", path=name).text


def test_a_fifo_is_refused_without_waiting(home):
    os.mkfifo(home.path / "pipe")
    assert "not a regular file" in home.call("read_file", path="pipe").text


def test_a_long_file_gives_the_part_that_answers_or_else_both_ends(home):
    lines = [f"line number {n}" for n in range(5000)]
    lines[2500] = "The deposit is 1200 EUR."
    home.write("a.txt", "\n".join(lines))
    plain = home.call("read_file", path="a.txt").text
    assert "number 0\n" in plain
    assert plain.endswith("4999")
    assert "(parts of" in plain
    assert len(plain) < 900
    assert "1200" in home.agent(Call("read_file", {"path": "a.txt"})).ask("how big is the deposit in a.txt?").answer


def test_the_end_of_a_5_gb_log_is_read_in_little_memory(home):
    with home.write("big.log", "start\n" * 20000).open("r+b") as file:
        file.seek(5 * 10**9)
        file.write(b"\nmore\n" * 20 + b"the last line\n")
    home.call("read_file", path="big.log", part="start")
    tracemalloc.start()
    result = home.call("read_file", path="big.log", part="end")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.text.endswith("the last line")
    assert peak < 5_000_000


@pytest.mark.parametrize(
    "path",
    [
        '"~/Téléchargements/My Notes.txt"',
        "downloads/my notes.TXT",
        "/home/user/Downloads/My Notes.txt",
        "$HOME/Downloads/My\\ Notes.txt",
        "My Notes.txt",
        "my notes",
    ],
)
def test_sloppy_paths_resolve(home, path):
    home.write(".config/user-dirs.dirs", 'XDG_DOWNLOAD_DIR="$HOME/Téléchargements"\n')
    home.write("Téléchargements/My Notes.txt", "hello")
    result = home.call("read_file", path=path)
    assert result.text.endswith("hello")
    assert result.foreign


def test_a_miss_offers_candidates_and_reads_none_of_them(home):
    home.write("a/report.txt", "one")
    home.write("b/report.txt", "two")
    result = home.call("read_file", path="report.txt")
    assert not result.ok
    assert "~/a/report.txt" in result.text
    assert "~/b/report.txt" in result.text
    assert home.call("read_file", path="~/nothing.txt").text == "~/nothing.txt was not found."
    assert "No path was given" in home.call("read_file", path=" ").text
    assert "not a possible path" in home.call("read_file", path="a\0b").text


def test_what_may_not_be_read_says_so(home, dma, unprivileged):
    home.write("shut/a.txt").parent.chmod(0o300)
    home.write("b.txt", "x").chmod(0)
    for call in ('{"tool": "list_folder", "path": "shut"}', '{"tool": "read_file", "path": "b.txt"}'):
        assert "Check its owner and permissions" in dma("call", call, prefix=unprivileged).stdout


CHORES = "# To do\n## Shed\n- [x] oil the saw\n- [ ] sweep\n## Attic\n- [ ] find the tent\n"


@pytest.mark.parametrize(
    ("request_", "path", "items"),
    [
        ("show my to do list for the shed", "my to do list for the shed", ["saw", "sweep"]),
        ("what is left in todo.md under shed", "todo.md", ["sweep"]),
        ("what is left in todo.md", "todo.md", ["sweep", "tent"]),
        ("show todo.md for me", "todo.md", ["saw", "sweep", "tent"]),
    ],
)
def test_a_list_is_cut_to_the_part_that_was_asked_for(home, request_, path, items):
    home.write("todo.md", CHORES)
    answer = home.agent(Call("read_file", {"path": path}), "").ask(request_).answer
    assert [item for item in ("saw", "sweep", "tent") if item in answer] == items


def test_a_short_word_does_not_stand_for_a_name_that_only_starts_with_it(home):
    home.write("carpet.txt", "wool")
    assert home.call("read_file", path="car").text.startswith("car was not found. Did you mean")
