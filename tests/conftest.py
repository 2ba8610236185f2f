import shutil
from collections import namedtuple

import pytest
from hypothesis import settings
from serving import serving
from sounds import joined, save

from tingzhun import Recognizer, Workspace
from tingzhun.cli.main import main
from tingzhun.language.lexicon import Lexicon

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

Result = namedtuple("Result", "status out err")


@pytest.fixture(scope="session")
def recognizer():
    return Recognizer()


@pytest.fixture(scope="session")
def fast_recognizer():
    return Recognizer(mode="fast")


@pytest.fixture(scope="session", params=["recognizer", "fast_recognizer"])
def each_mode(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def lexicon():
    return Lexicon()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test may touch the workspace of whoever runs it."""
    monkeypatch.setenv("TINGZHUN_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def recognised(tmp_path_factory, recognizer):
    """A workspace with one recording, whose first and third utterances misspell one name."""
    folder = tmp_path_factory.mktemp("recognised")
    parts = "manager", 1.0, "meeting", 1.0, "duty", 1.0, "english", 1.0, "price"
    with Workspace(folder / "workspace", recognizer) as workspace:
        workspace.add(save(folder / "meeting.flac", joined(*parts), "flac"))
    return folder / "workspace"


@pytest.fixture
def workspace(recognised, home, recognizer):
    with Workspace(shutil.copytree(recognised, home), recognizer) as workspace:
        yield workspace


@pytest.fixture
def server(workspace):
    with serving(workspace) as server:
        yield server


@pytest.fixture
def tingzhun(capsys):
    """Run the command line in this process."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return Result(status, *capsys.readouterr())

    return run
