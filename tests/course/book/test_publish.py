import pytest

from coursekit.course.book.publish import RECORD, publish
from coursekit.errors import InputError


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def put(out, tmp_path_factory):
    def put(*names, text="new"):
        stage = tmp_path_factory.mktemp("stage")
        for name in names:
            (stage / name).parent.mkdir(exist_ok=True)
            (stage / name).write_text(text, encoding="utf-8")
        publish(stage, out, {name.split("/")[0] for name in names})

    return put


def test_only_its_own_stale_files_are_removed(put, out):
    put("site/kept", "site/stale", "site/annotated", "slides/other", text="old")
    (out / "site/annotated").write_bytes(b"mine")
    (out / "site/CNAME").write_bytes(b"mine")
    put("site/kept")
    assert {path.name: path.read_bytes() for path in out.glob("*/*")} == {
        "kept": b"new",
        "annotated": b"mine",
        "CNAME": b"mine",
        "other": b"old",
    }


@pytest.mark.parametrize("name", ["site/edited", "site/foreign"])
def test_a_file_in_the_way_stops_everything(put, out, name):
    put("site/a", "site/edited", text="old")
    (out / name).write_bytes(b"mine")
    with pytest.raises(InputError, match=name):
        put("site/a", "site/edited", "site/foreign")
    assert (out / name).read_bytes() == b"mine"
    assert (out / "site/a").read_bytes() == b"old"


def test_a_record_from_a_later_release_is_refused(put, out):
    put("site/a")
    (out / RECORD).write_bytes(b'{"version": 3, "files": {}}')
    with pytest.raises(InputError, match="newer coursekit"):
        put("site/a")
