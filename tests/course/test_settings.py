from pathlib import Path

import pytest

from coursekit.course.settings import Settings, load
from coursekit.errors import InputError

STEMS = ("00-welcome", "03-splitting", "07-bootstrap")


@pytest.fixture
def read(tmp_path):
    (tmp_path / "chapters").mkdir()
    for stem in STEMS:
        (tmp_path / "chapters" / f"{stem}.md").touch()

    def read(text, encoding="utf-8"):
        (tmp_path / "course.toml").write_bytes(text.encode(encoding))
        return load(tmp_path)

    return read


def test_the_shipped_file_loads():
    assert load(Path(__file__).parents[2]).title


def test_what_is_left_out_takes_its_default(read):
    assert read("") == Settings("Model Validation and Resampling", "", 2027, STEMS)


def test_a_file_as_windows_saves_it_and_people_type_it(read):
    text = 'Title = " Méthodes "\r\n\r\nSEED = "31"\r\nchapters = "All"\r\n'
    assert read(text, "utf-8-sig") == Settings("Méthodes", "", 31, STEMS)


@pytest.mark.parametrize("entry", ["7", '"07"', '"07-Bootstrap"', '"chapters/07-bootstrap.md"'])
def test_chapters_by_number_or_name_come_in_the_courses_order(read, entry):
    assert read(f"chapters = [{entry}, 0, 7]").chapters == ("00-welcome", "07-bootstrap")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sead = 3", "Did you mean 'seed'"),
        ("seed = 3\nSeed = 4", "given twice"),
        ("seed = -1", "whole number"),
        ("seed = 2.5", "whole number"),
        ("seed = 99999999999", "past the limit"),
        ("title = My course", "line 1.*straight quotes"),
        ("title = “My course”", "straight quotes"),
        ("title = 101", "text in quotes"),
        ('title = " "', "title is empty"),
        ("chapters = [03, 07]", "leading zeros"),
        ("chapters = []", "or a list"),
        ("chapters = [5]", "no chapter 5"),
        ('chapters = ["bootstrap"]', "Did you mean '07-bootstrap'"),
    ],
)
def test_a_mistake_names_the_file_and_the_remedy(read, text, message):
    with pytest.raises(InputError, match=f"course.toml: .*{message}"):
        read(text)


def test_another_encoding_is_named(read):
    with pytest.raises(InputError, match="not in UTF-8"):
        read('title = "Méthodes"', "cp1252")


@pytest.mark.parametrize(
    ("typed", "address"),
    [
        ("https://example.edu", "https://example.edu/"),
        (" HTTPS://Example.edu/~Stats/index.html", "https://example.edu/~Stats/"),
        ("http://127.0.0.1:8000/a%20b//", "http://127.0.0.1:8000/a%20b/"),
        ("https://example.edu/a b;$x{y}/", "https://example.edu/a%20b%3B%24x%7By%7D/"),
    ],
)
def test_an_address_becomes_a_folder_that_is_one_word_in_a_command(read, typed, address):
    assert read(f"address = '{typed}'").address == address


@pytest.mark.parametrize("typed", ["example.edu/stats", "https://a b/", "https://a.edu/?page=1"])
def test_what_is_no_address_of_a_folder_is_refused(read, typed):
    with pytest.raises(InputError, match="address must be"):
        read(f"address = '{typed}'")
