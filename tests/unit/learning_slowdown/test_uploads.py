"""Reading uploaded files, and finding the student of each."""

import pytest

from learning_slowdown import uploads
from learning_slowdown.student_ids import FileIdentity, find_student_ids, normalise_student_id
from learning_slowdown.uploads import Upload, read_uploads
from tests.support.homework import create_zip


def read_zip(tmp_path, files):
    (tmp_path / "class.zip").write_bytes(create_zip(files))
    return {each.name: each.error or each.content for each in read_uploads(tmp_path / "class.zip")}


def test_nested_zips_are_read_and_no_path_is_trusted(tmp_path):
    document = create_zip({"word/document.xml": b"text"})
    files = {
        "ann/upload.dat": create_zip({"a.ipynb": b"1", "__MACOSX/._a.ipynb": b""}),
        "../../bob\\b\x1b.ipynb": b"2",
        "cat/.ipynb_checkpoints/c.ipynb": b"3",
        "dan/essay.docx": document,
    }
    assert read_zip(tmp_path, files) == {
        "ann/upload.dat/a.ipynb": b"1",
        "bob/b\ufffd.ipynb": b"2",
        "dan/essay.docx": document,
    }
    assert [path.name for path in tmp_path.iterdir()] == ["class.zip"]


def test_an_unreadable_file_is_named_and_stops_nothing(tmp_path):
    nested = b"1"
    for _ in range(uploads.MAX_ZIP_DEPTH):
        nested = create_zip({"z": nested})
    files = {
        "cut.zip": create_zip({"a": b"1"})[:20],
        "deep.zip": nested,
        "empty.zip": create_zip({".DS_Store": b""}),
        "large.ipynb": bytes(uploads.MAX_FILE_BYTES + 1),
        "valid.ipynb": b"1",
    }
    assert read_zip(tmp_path, files) == {
        "cut.zip": "it cannot be read (File is not a zip file)",
        "deep.zip/z/z": "it cannot be read (zips are nested more than 3 deep)",
        "empty.zip": "it is a zip with no files",
        "large.ipynb": "it cannot be read (it is over the limit of 20 MB)",
        "valid.ipynb": b"1",
    }


@pytest.mark.parametrize("limit", ["MAX_FILE_COUNT", "MAX_TOTAL_BYTES"])
def test_too_large_an_input_is_refused(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(uploads, limit, 2)
    with pytest.raises(ValueError, match="class.zip is too large"):
        read_zip(tmp_path, dict.fromkeys("abc", b"1"))


def test_a_missing_or_truncated_input_is_refused(tmp_path):
    with pytest.raises(ValueError, match="class.zip does not exist"):
        list(read_uploads(tmp_path / "class.zip"))
    (tmp_path / "class.zip").write_bytes(create_zip({"a": b"1"})[:20])
    with pytest.raises(ValueError, match="class.zip is not a valid zip"):
        list(read_uploads(tmp_path / "class.zip"))


def test_a_directory_is_walked_without_the_excluded_paths(tmp_path):
    for name in ["ann/a.ipynb", "ann/.ipynb_checkpoints/a.ipynb", "grades/grades.csv"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("1")
    assert [each.name for each in read_uploads(tmp_path, [tmp_path / "grades"])] == ["ann/a.ipynb"]


@pytest.mark.parametrize("content", [b"", b"\xff\xfe\xfd", b"[" * 1_000_000, b'{"a":'], ids=len)
def test_invalid_json_raises_value_error(content):
    with pytest.raises(ValueError, match="it is (empty|not valid JSON)"):
        Upload(("a",), content).parse_json()


@pytest.mark.parametrize(
    "expected_ids",
    [
        {"submitted/ann/slowdown/homework.ipynb": "ann"},
        {"ann/homework.ipynb": "ann"},
        {"downloads/ann.ipynb": "ann"},
        {"all/slowdown_mine (1).ipynb": "", "all/slowdown_mine (2).ipynb": ""},
        {
            "liann_123_9001_homework.ipynb": "liann_123",
            "liann_LATE_123_9002_x-1.ipynb": "liann_123",
        },
        {"all/ann/x.ipynb": "ann", "all/ann/y.ipynb": "ann", "all/bob/sub/x.ipynb": "bob"},
        {"Ann Li_3_assignsubmission_file/x.ipynb": "Ann Li_3", "bob.zip/homework.ipynb": "bob"},
        {"all/slowdown-ann (2).ipynb.json": "ann", "all/bob_homework-Copy1.ipynb": "bob"},
        {"all/homework (1).ipynb": "", "all/Untitled.ipynb": "", "all/ann.ipynb": "ann"},
        {"a/ann.ipynb": "ann", "a/bob.ipynb": "bob", "a/cat.ipynb": "cat", "dan/x.ipynb": "dan"},
        {f"{name}/{stem}.ipynb": name for name, stem in ["ax", "ay", "az", "bx", "cx"]},
    ],
    ids=lambda ids: next(iter(ids)),
)
def test_a_path_identifies_its_student(expected_ids):
    files = [FileIdentity(tuple(name.split("/"))) for name in expected_ids]
    assert find_student_ids(files, {"slowdown", "homework"}) == list(expected_ids.values())


def test_a_declared_id_covers_the_students_other_files():
    files = [
        FileIdentity(("ann", "a.ipynb"), "123"),
        FileIdentity(("ann", "notes.pdf"), is_work=False),
        FileIdentity(("index.html",), is_work=False),
    ]
    assert find_student_ids(files, {"homework"}) == ["123", "123", ""]


def test_a_declared_id_overrides_the_path():
    files = [FileIdentity(("ann.ipynb",), "1"), FileIdentity(("ann (1).ipynb",), "2")]
    assert find_student_ids(files, {"homework"}) == ["1", "2"]


def test_conflicting_declared_ids_are_not_inherited():
    files = [
        FileIdentity(("ann", "a.ipynb"), "1"),
        FileIdentity(("ann", "b.ipynb"), "2"),
        FileIdentity(("ann", "homework.ipynb")),
        FileIdentity(("bob", "homework.ipynb")),
    ]
    assert find_student_ids(files, {"homework"})[2:] == ["ann", "bob"]


def test_ids_are_compared_without_case_spaces_or_unicode_form():
    assert normalise_student_id(" ZOE\u0308 １") == normalise_student_id("zoë1")
    assert normalise_student_id("007") != normalise_student_id("7")
