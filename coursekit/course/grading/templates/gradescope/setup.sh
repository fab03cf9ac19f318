#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image. Students' code must be able to read
# Python and its packages, so they go in /opt and the solutions stay in /autograder.
set -euo pipefail
umask 022
if ! python3 -m pip --version; then
    apt-get update
    apt-get install -y python3-pip
fi
python3 -m pip install --target /opt/uv uv
export UV_PYTHON_INSTALL_DIR=/opt/python
/opt/uv/bin/uv venv --python 3.11 /opt/coursekit
/opt/uv/bin/uv pip install --python /opt/coursekit --no-cache --compile-bytecode \
    --constraint /autograder/source/constraints.txt /autograder/source/library
