import re
import shlex
import shutil
from pathlib import Path

from support.commands import ROOT


def test_the_guides_commands_print_what_it_shows(eba):
    guide = (ROOT / "docs" / "trials.md").read_text()
    printed = ""
    for line in "".join(re.findall(r"```sh\n(.*?)```", guide, re.DOTALL)).splitlines():
        program, *arguments = shlex.split(line)
        if program == "python":
            exec(arguments[1], {})
        elif program == "cp":
            shutil.copy(ROOT / arguments[0], arguments[1])
        else:
            done = eba(*arguments)
            assert (program, done.code) == ("eba", 0), done.err
            printed += done.text
    (shown,) = re.findall(r"```text\n(.*?)```", guide, re.DOTALL)
    assert [line for line in shown.splitlines() if line not in printed] == []
    assert Path("nsw-results/report.html").exists()
