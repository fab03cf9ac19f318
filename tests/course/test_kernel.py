import os
import socket
import tempfile
from pathlib import Path

import pytest
from jupyter_client.connect import LocalPortCache
from nbformat.v4 import new_code_cell, new_notebook

from coursekit.course import kernel

pytestmark = pytest.mark.skipif(os.name == "nt", reason="On Windows a kernel must use TCP ports")


def printed(code, folder):
    notebook = new_notebook(cells=[new_code_cell(code)])
    kernel.run(notebook, folder)
    return notebook.cells[0].outputs[0].text.strip()


def test_a_notebook_runs_though_another_program_takes_its_ports(tmp_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as other:
        taken = other.getsockname()[1]
        monkeypatch.setattr(LocalPortCache, "find_available_port", lambda *_: taken)
        assert printed("print(6 * 7)", tmp_path) == "42"


def test_a_notebook_runs_where_the_temporary_folder_has_a_long_path(tmp_path, monkeypatch):
    (deep := tmp_path / ("long" * 30)).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(deep))
    assert printed("print(6 * 7)", deep) == "42"


def test_a_kernels_sockets_are_private_and_go_when_it_ends(tmp_path):
    code = """
import os, ipykernel
folder = os.path.dirname(ipykernel.get_connection_info(unpack=True)["ip"])
print(oct(os.stat(folder).st_mode & 0o777), folder)
"""
    mode, folder = printed(code, tmp_path).split()
    assert mode == "0o700"
    assert not Path(folder).exists()
