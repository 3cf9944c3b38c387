import os
import shutil

import pytest

from tests.support.commands import ROOT, call


def require(available, what):
    if not available:
        (pytest.fail if os.environ.get("DEPSPECTRUM_REQUIRE_TOOLS") else pytest.skip)(
            f"needs {what}"
        )


@pytest.fixture(scope="session")
def clone(tmp_path_factory):
    """A repository of the working tree's files, as a user would clone it."""
    folder = tmp_path_factory.mktemp("my work")
    listed = call("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).stdout
    for name in listed.splitlines():
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    call("git", "init", "--quiet", cwd=folder)
    call("git", "add", ".", cwd=folder)
    call(
        "git",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.org",
        "commit",
        "-qm",
        "Test",
        cwd=folder,
    )
    return folder
