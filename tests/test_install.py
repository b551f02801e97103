"""Installed from a wheel or a git URL, in a clean environment, the product crawls and serves."""

import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import httpx2
import pytest

from tests.support.running import eventually
from tests.support.sites import html

ROOT = Path(__file__).parent.parent


def install(*command):
    """Only pip may reach beyond loopback."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    subprocess.run(list(map(str, command)), check=True, env=environment, stdout=subprocess.DEVNULL)


@pytest.mark.slow
@pytest.mark.timeout(600)
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_jujiao_crawls_and_serves(tmp_path, serve, source):
    pip = sys.executable, "-m", "pip", "--quiet"
    package = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        install(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
        (package,) = tmp_path.glob("*.whl")
    venv = tmp_path / "venv"
    install(sys.executable, "-m", "venv", "--without-pip", venv)
    pinned = "--constraint", ROOT / "constraints.txt", "--no-compile", "--only-binary", ":all:"
    install(*pip, "--python", venv / "bin" / "python", "install", *pinned, package)

    site = serve({"/": html("首页", "网络爬虫按照一定的规则抓取网页。")})
    command = [venv / "bin" / "jujiao", "up", site.url(), "--port", "0", "--delay", "0"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as up:
        try:
            address = re.search(r"http://\S+", up.stderr.readline())[0]
            with httpx2.Client(base_url=address, params={"lang": "zh"}, timeout=30) as client:
                eventually(lambda: site.url() in client.get("/", params={"q": "網絡爬蟲"}).text)
                style = re.search(r'href="([^"]*\.css[^"]*)"', client.get("/").text)[1]
                assert client.get(style).status_code == 200
        finally:
            up.send_signal(signal.SIGINT)
        assert up.wait(30) == 0
    shutil.rmtree(venv)
