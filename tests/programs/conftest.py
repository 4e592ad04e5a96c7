"""The one server and one browser of check_browser*.py. Other checks run without Playwright."""

import shutil

import pytest

from mock_hub import MODEL_ID, MockHub

CHROMIUM_FLAGS = ["--disable-background-networking", "--enable-unsafe-swiftshader"]


@pytest.fixture(scope="session")
def hub(tmp_path_factory):
    with MockHub(tmp_path_factory.mktemp("model")) as hub:
        yield hub
        hub.release.set()
        hub.shutdown()


@pytest.fixture(scope="session")
def server(hub, tmp_path_factory):
    """The process and address of a page whose tiny tiled model is on `hub`."""
    import browser_tab

    with browser_tab.run_server(
        "--model",
        MODEL_ID,
        launcher=[browser_tab.TINY_SERVER, hub.directory],
        HF_ENDPOINT=hub.address,
        HF_HOME=tmp_path_factory.mktemp("cache"),
        HF_HUB_OFFLINE=0,
        no_proxy="127.0.0.1",
    ) as server:
        yield server


@pytest.fixture(scope="session")
def browser_context():
    from playwright.sync_api import sync_playwright

    from browser_tab import TIMEOUT_MS

    executable = shutil.which("chromium")
    assert executable, "Chromium is not on the PATH"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=CHROMIUM_FLAGS)
        context = browser.new_context(viewport={"width": 1100, "height": 700})
        context.set_default_timeout(TIMEOUT_MS)
        yield context


@pytest.fixture
def open_tab(browser_context, tmp_path):
    """A script error, a blocked resource or a request to another origin fails the test."""
    from browser_tab import Tab

    pages, faults = [], []

    def open_tab(address):
        def check_request(request):
            if not request.url.startswith((address, "data:", "blob:")):
                faults.append(request.url)

        def check_console(message):
            if "Content Security Policy" in message.text or "INVALID_" in message.text:
                faults.append(message.text)

        pages.append(page := browser_context.new_page())
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", check_request)
        page.on("console", check_console)
        page.goto(address)
        return Tab(page, tmp_path)

    yield open_tab
    for page in pages:
        page.close()
    assert faults == []


@pytest.fixture
def tab(open_tab, server):
    return open_tab(server[1])
