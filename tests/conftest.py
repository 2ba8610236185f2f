from collections import namedtuple

import pytest
from hypothesis import settings

from tingzhun import Recognizer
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


@pytest.fixture
def tingzhun(capsys):
    """Run the command line in this process."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return Result(status, *capsys.readouterr())

    return run
