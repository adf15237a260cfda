"""One real JupyterLab, on loopback only, in one page of headless Chromium."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time

import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["gpu", "quic", "background-networking", "component-update", "sync"]
PATIENCE = 120  # seconds, for a busy machine; every wait is for an event, and ends with it
WIDE = {"width": 1400, "height": 1000}
FOLDERS = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
SETTINGS = {
    "@jupyterlab/apputils-extension/notification": {"fetchNews": "false"},
    # By default a cell outside the window may be absent from the page.
    "@jupyterlab/notebook-extension/tracker": {"windowingMode": "none"},
}


class Lab:
    """The page, and the folder that it serves."""

    def __init__(self, page, folder):
        self.page, self.folder = page, folder

    def command(self, name, **arguments):
        """Do what a menu's item does, and wait until it is done."""
        script = "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }"
        self.page.evaluate(script, [name, arguments])

    def write(self, name, *cells):
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(c) for c in cells])
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(notebook, self.folder / name)

    def open(self, name):
        """Bring a notebook to the front, wait for its kernel, and return its part of the page."""
        self.command("docmanager:open", path=name)
        self.page.wait_for_function(
            """name => {
                const session = jupyterapp.shell.currentWidget?.sessionContext;
                return session?.path === name && session.isReady
                    && session.kernelDisplayStatus === "idle";
            }""",
            arg=name,
        )
        return self.page.locator(f"#{self.page.evaluate('jupyterapp.shell.currentWidget.id')}")

    def run_all(self):
        """Run the notebook in front, to its end or its first error."""
        self.command("notebook:run-all-cells")

    def save(self, name):
        self.command("docmanager:save")
        return nbformat.read(self.folder / name, as_version=4)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    if CHROMIUM is None:
        pytest.skip("no chromium on PATH")
    home, folder = tmp_path_factory.mktemp("jupyter"), tmp_path_factory.mktemp("notebooks")
    for plugin, values in SETTINGS.items():
        file = home / f"JUPYTER_CONFIG_DIR/lab/user-settings/{plugin}.jupyterlab-settings"
        file.parent.mkdir(parents=True)
        file.write_text(json.dumps(values))
    token = secrets.token_hex(16)
    command = [
        *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root"),
        *("--ip=127.0.0.1", "--port=0", "--expose-app-in-browser", "--LabApp.news_url=None"),
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    own = {name: str(home / name) for name in FOLDERS} | {"JUPYTER_TOKEN": token}
    expect.set_options(timeout=PATIENCE * 1000)
    with subprocess.Popen(command, cwd=folder, env=os.environ | own) as server:
        try:
            with sync_playwright() as playwright:
                flags = ["--no-first-run", *(f"--disable-{name}" for name in QUIET)]
                browser = playwright.chromium.launch(executable_path=CHROMIUM, args=flags)
                page = browser.new_page(viewport=WIDE)
                page.set_default_timeout(PATIENCE * 1000)
                address = f"http://127.0.0.1:{port_of(server, home / 'JUPYTER_RUNTIME_DIR')}/"
                page.route(lambda url: not url.startswith(address), lambda route: route.abort())
                page.goto(f"{address}lab?token={token}")
                page.wait_for_function("window.jupyterapp?.restored.then(() => true)")
                yield Lab(page, folder)
                browser.close()
        finally:
            server.terminate()  # Jupyter stops its kernels on the way out


def port_of(server, runtime):
    """The port that the server chose, from the file that it writes once it listens."""
    deadline = time.monotonic() + PATIENCE
    while server.poll() is None and time.monotonic() < deadline:
        for file in runtime.glob("jpserver-*.json"):
            if (text := file.read_text()).endswith("}"):
                return json.loads(text)["port"]
        time.sleep(0.1)
    raise RuntimeError("JupyterLab did not start")
