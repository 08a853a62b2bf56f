"""Copy the lessons and the manual into a folder, to work on in JupyterLab.

A file that is already there is left as it is. To get a fresh copy of one, rename it and run this again.
"""

import argparse
import json
import os
import re
from importlib.util import find_spec
from pathlib import Path

from hoge_np.cli.printing import command_line
from hoge_np.errors import HogeError
from hoge_np.files import write_file

PACKAGE = Path(__file__).parents[2]
FILES = "tutorials/*.ipynb", "tutorials/*.md", "tutorials/*/*.py", "docs/*.md", "docs/*/*.*", "CHANGELOG.md"
CONTENTS = "contents.ipynb"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="where to put them")


def run(args: argparse.Namespace) -> None:
    folder = args.folder.expanduser()
    if folder.exists() and not folder.is_dir():
        raise HogeError(f"{folder} is a file. Name a folder for the course.")
    files = course_files()
    missing = [name for name in files if not os.path.lexists(folder / name)]
    for name in missing:
        write_file(folder / name, files[name])
    print(f"Copied {len(missing)} of the course's {len(files)} files into {folder}.")
    if len(missing) < len(files):
        print("Those that were there already are unchanged.")
    if not find_spec("jupyterlab"):
        print("\nThe lessons need JupyterLab:\n\n    pip install jupyterlab")
    print(f"\nTo start:\n\n    {command_line(['lab', str(folder / CONTENTS)], 'jupyter')}")


def course_files() -> dict[str, bytes]:
    # A wheel carries the pages inside the package. In a checkout they lie beside it.
    root = PACKAGE / "pages" if (PACKAGE / "pages").is_dir() else PACKAGE.parent
    paths = [path for pattern in FILES for path in sorted(root.glob(pattern))]
    files = {path.relative_to(root).as_posix(): for_jupyter(path) for path in paths}
    return files | {CONTENTS: contents(files["tutorials/README.md"].decode())}


def for_jupyter(path: Path) -> bytes:
    """JupyterLab typesets $$ … $$, but would show the manual's blocks of maths as code."""
    if path.suffix != ".md":
        return path.read_bytes()
    return re.sub(r"(?ms)^```math\n(.*?)^```", r"$$\n\1$$", path.read_text(encoding="utf-8")).encode()


def contents(readme: str) -> bytes:
    """The course's first page, as a notebook above both folders.

    JupyterLab serves only the folder of the file that it starts on, and would open Markdown in its editor.
    """
    text = re.sub(r"\]\((?!https?:|#)", "](tutorials/", readme).replace("tutorials/../", "")
    cell = {"cell_type": "markdown", "id": "contents", "metadata": {}, "source": text}
    metadata = {"kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"}}
    return json.dumps({"cells": [cell], "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}).encode()
