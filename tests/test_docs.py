"""The manual's examples, run in order as a reader would.

A `toml` block that begins with `# name.toml` is written to that file, the `$ charopt` lines of a `console` block are
run, and a `python` block is executed. A command that is meant to fail ends in a comment such as `# exit 1`.
"""

import re
import shlex
import shutil

import pytest
from click.testing import CliRunner

from charopt_cli.main import main
from conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


@each_page
def test_the_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    for language, code in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S):
        if language == "toml" and (named := re.match(r"# (\S+\.toml)\n", code)):
            (tmp_path / named[1]).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / named[1]).write_text(code, encoding="utf-8")
        elif language == "python":
            exec(code, {})
        elif language == "console":
            for line in re.findall(r"^\$ charopt (.*)", code, re.M):
                status = re.search(r"# exit (\d)", line)
                run = CliRunner().invoke(main, shlex.split(line, comments=True), catch_exceptions=False)
                assert run.exit_code == (int(status[1]) if status else 0), f"{line}\n{run.output}"


@each_page
def test_the_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
