"""The main round of correcting in real Firefox, whose long-term release Playwright cannot drive."""

import shutil

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from serving import serving, until

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
DRIVER = shutil.which("geckodriver")
pytestmark = pytest.mark.skipif(
    not (FIREFOX and DRIVER), reason="needs Firefox and geckodriver on the PATH"
)

# Firefox's own input processor, through which its input methods type.
COMPOSE = """
const input = Cc["@mozilla.org/text-input-processor;1"].createInstance(Ci.nsITextInputProcessor);
input.beginInputTransactionForTests(window);
input.setPendingCompositionString("pinyin");
input.appendClauseToPendingComposition(6, input.ATTR_RAW_CLAUSE);
input.flushPendingComposition();
input.commitCompositionWith(arguments[0]);
"""


@pytest.fixture
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = FIREFOX
    options.add_argument("-headless")
    options.set_preference("intl.accept_languages", "en-GB")
    service = webdriver.FirefoxService(DRIVER, service_args=["--allow-system-access"])
    with webdriver.Firefox(options, service) as driver:
        yield driver


def test_pick_type_split_undo_and_confirm_through_an_outage(workspace, firefox):
    def shown(selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return firefox.execute_script(script, selector)

    def press(*keys):
        ActionChains(firefox).send_keys(*keys).perform()

    def press_with_control(key):
        ActionChains(firefox).key_down(Keys.CONTROL).send_keys(key).key_up(Keys.CONTROL).perform()

    def compose(text):
        with firefox.context(firefox.CONTEXT_CHROME):
            firefox.execute_script(COMPOSE, text)
        until(lambda: text in "".join(shown(".row.current .text")))

    with serving(workspace) as server:
        firefox.get(f"{server.page}#/1")
        until(lambda: len(shown(".candidates button")) > 1)
        press(*[Keys.RIGHT] * 3)
        second = shown(".candidates button")[1][1:]
        press("2")
        until(lambda: server.texts()[0][3] == second)
        compose("章雯博")
        press(Keys.ENTER)
        until(lambda: "章雯博" in shown(".row .text")[2])
    compose("明天")
    press_with_control(Keys.ENTER)
    press("=", "up", Keys.ENTER)
    press_with_control("z")
    compose("上")
    until(lambda: shown(".saved")[0].startswith("Offline: 5"))
    firefox.get("about:blank")
    with serving(workspace, port=server.port) as server:
        firefox.get(f"{server.page}#/1")
        until(lambda: shown(".saved") == ["Saved"] and shown(".row"))
        wanted = ["下面请章雯博介绍项目进度。", "明天", "上午3点半开会，讨论2027年的预算。"]
        assert shown(".row .text")[:3] == server.texts()[:3] == wanted
        assert firefox.find_elements(By.CSS_SELECTOR, ".row.confirmed")
