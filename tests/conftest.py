import shutil
from collections import namedtuple
from itertools import cycle
from types import SimpleNamespace

import pytest
import tourism
from browsing import CHROMIUM
from hypothesis import settings
from playwright.sync_api import sync_playwright
from serving import serving
from sounds import joined, save

from tingzhun import Recognizer, Workspace
from tingzhun.cli.main import main
from tingzhun.core.evidence import ProposedToken
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.tokens import split_marked

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

Result = namedtuple("Result", "status out err")

# The recording of the `workspace` fixture, as its decoder is made to write it: 章雯博 is misspelt.
PLANTED = {
    "manager": "下面请张文博介绍项目进度。",
    "meeting": "今天下午3点半开会，讨论2027年的预算。",
    "duty": "这个问题以后由张文博负责，他明天会来。",
    "english": "这台电脑装了Windows和Linux。",
    "price": "这本书35元，比去年贵了20%。",
}
RIVALS = {"张": "章", "文": "雯", "他": "她"}


@pytest.fixture(scope="session")
def recognizer():
    return Recognizer(whisper="small")


@pytest.fixture(scope="session")
def turbo():
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("TINGZHUN_WHISPER", raising=False)
        return Recognizer()


@pytest.fixture(scope="session", params=["recognizer", "turbo"])
def each_size(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def planted(recognizer):
    """Make a recogniser whose decoder gives these proposals, in turn."""

    def plant(*proposals):
        turns = cycle(map(tuple, proposals))
        return recognizer.with_proposer(
            SimpleNamespace(
                name="", is_text_only=False, propose=lambda sounds: [next(turns) for _ in sounds]
            )
        )

    return plant


@pytest.fixture(scope="session")
def misspelling(planted):
    def proposed(token, mark):
        shares = {token: 0.9, RIVALS[token]: 0.03} if token in RIVALS else {token: 0.99}
        return ProposedToken(token, shares, mark)

    return planted(*([proposed(*t) for t in split_marked(text)] for text in PLANTED.values()))


@pytest.fixture(scope="session")
def fast_recognizer():
    return Recognizer(mode="fast", whisper="small")


@pytest.fixture(scope="session", params=["recognizer", "fast_recognizer"])
def each_mode(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def lexicon():
    return Lexicon()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test may touch the workspace of whoever runs it. Commands use the quicker Whisper."""
    monkeypatch.setenv("TINGZHUN_WHISPER", "small")
    monkeypatch.setenv("LC_ALL", "C.UTF-8")  # in a Chinese locale, so are the messages
    monkeypatch.setenv("TINGZHUN_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def recognised(tmp_path_factory, misspelling):
    """A workspace with one recording, whose first and third utterances misspell one name."""
    folder = tmp_path_factory.mktemp("recognised")
    parts = [part for name in PLANTED for part in (1.0, name)][1:]
    with Workspace(folder / "workspace", misspelling) as workspace:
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


@pytest.fixture(scope="session")
def built_pack(tmp_path_factory):
    return tourism.build(tmp_path_factory.mktemp("pack"))


@pytest.fixture
def pack(built_pack, tmp_path):
    """A copy that may be edited."""
    return shutil.copytree(built_pack, tmp_path / "sights")


@pytest.fixture
def tingzhun(capsys):
    """Run the command line in this process."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return Result(status, *capsys.readouterr())

    return run


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if CHROMIUM is None:
        pytest.skip("needs Chromium on the PATH")
    spoken = save(
        tmp_path_factory.mktemp("microphone") / "in.wav",
        joined(0.5, "weather", 1.2, "travel", 60.0),
    )
    flags = "--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"
    with sync_playwright() as playwright:
        arguments = [*flags, f"--use-file-for-fake-audio-capture={spoken}"]
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=arguments)


@pytest.fixture
def tabs(browser):
    faults = []
    with browser.new_context(locale="en-GB") as context:
        context.on("weberror", lambda fault: faults.append(fault.error))

        def open_tab(server, place="/1", **preferences):
            page = context.new_page()
            for name, value in preferences.items():
                page.add_init_script(f"localStorage['tingzhun-{name}'] = {value!r}")
            page.goto(f"{server.page}#{place}")
            page.wait_for_selector(".row.current" if place == "/1" else "#view > *")
            return page

        yield open_tab
    assert not faults
