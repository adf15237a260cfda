"""Drive a real JupyterLab, on loopback only, in headless Chromium."""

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
PATIENCE = 120  # seconds, for a busy machine
CELL = "import msvd\nmsvd.explore(msvd.datasets.s_shape(500), rows=[0, 1])"

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="no chromium on PATH")


@pytest.fixture
def lab(tmp_path):
    """The address and token of a server whose files and settings all lie in `tmp_path`."""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(CELL)])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, tmp_path / "demo.ipynb")
    token = secrets.token_hex(16)
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    command = [
        *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root"),
        *("--ip=127.0.0.1", "--port=0", "--LabApp.news_url=None"),
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    own = {name: str(tmp_path / name) for name in folders} | {"JUPYTER_TOKEN": token}
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | own) as server:
        try:
            yield f"http://127.0.0.1:{port_of(server, tmp_path / 'JUPYTER_RUNTIME_DIR')}", token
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


def test_a_key_press_changes_the_picture(lab, tmp_path):
    address, token = lab
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--no-first-run", *(f"--disable-{x}" for x in QUIET)]
        )
        page = browser.new_page(viewport={"width": 1400, "height": 800})
        page.set_default_timeout(PATIENCE * 1000)
        page.route(lambda url: not url.startswith(f"{address}/"), lambda route: route.abort())
        page.goto(f"{address}/lab/tree/demo.ipynb?token={token}")
        page.locator("#jp-main-statusbar", has_text="| Idle").wait_for()
        page.get_by_role("menuitem", name="Run", exact=True).click()
        page.locator('.lm-Menu [data-command="runmenu:run-all"]').click()

        picture = page.locator(".msvd-explorer img")
        expect(picture).to_have_js_property("naturalWidth", 960, timeout=PATIENCE * 1000)
        source, before = picture.get_attribute("src"), picture.screenshot()
        page.locator(".msvd-explorer .noUi-handle").first.press("ArrowRight")
        expect(picture).not_to_have_attribute("src", source, timeout=PATIENCE * 1000)
        expect(picture).to_have_js_property("complete", True)
        expect(page.locator(".msvd-explorer .widget-readout").first).to_have_text("row 1")
        assert picture.screenshot() != before
        page.screenshot(path=tmp_path / "lab.png")
        browser.close()
