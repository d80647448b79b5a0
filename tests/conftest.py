import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from lessons import NOTEBOOKS, missing

from tools import lab as driver
from tools.site import ROOT, runtime

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def browser():
    if not driver.CHROMIUM:
        missing("Chromium was not found. Install it, or set CHROMIUM to the browser's path.")
    with driver.chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    """JupyterLab, serving a copy of the lessons."""
    folder = shutil.copytree(NOTEBOOKS, tmp_path_factory.mktemp("lab") / "notebooks")
    with driver.jupyterlab(browser, folder) as lab:
        yield lab


@pytest.fixture(scope="session")
def site_python():
    if not runtime.HOME.exists():
        missing("The site's Python has not been fetched. Run `python start.py site` once.")


@pytest.fixture(scope="session")
def site(browser, site_python, tmp_path_factory):
    """Built afresh, unless SITE names a folder that holds it."""
    if "SITE" in os.environ:
        return Path(os.environ["SITE"]).resolve()
    folder = tmp_path_factory.mktemp("site")
    subprocess.run([sys.executable, "-m", "tools.site", folder], cwd=ROOT, check=True)
    return folder


@pytest.fixture(scope="session")
def served(site):
    with driver.hosting(site) as address:
        yield address
