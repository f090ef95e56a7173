"""The example plugin stands for every third party's. It is installed as theirs would be, and is never edited."""

import hashlib
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "examples/dma-plants"
FROZEN = "9b15a2cdda214e93"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plants")
    source = shutil.copytree(EXAMPLE, folder / "source")
    options = ["--quiet", "--no-deps", "--no-build-isolation", "--no-index", "--target", folder / "site"]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, source], check=True, capture_output=True)
    return {"PYTHONPATH": str(folder / "site")}


def test_it_is_as_it_was_released():
    files = sorted(
        path
        for suffix in ("py", "toml")
        for path in EXAMPLE.rglob(f"*.{suffix}")
        if "build" not in path.relative_to(EXAMPLE).parts
    )
    data = b"".join(path.read_bytes() for path in [*files, EXAMPLE / "src/dma_plants/banks/plants.txt"])
    assert hashlib.sha256(data).hexdigest()[:16] == FROZEN, "Mend DMA so that the plugin works unchanged."


def test_its_own_tests_pass(home, site):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", EXAMPLE / "tests"]
    done = subprocess.run(command, env=home.environ | site, capture_output=True, text=True)
    assert "3 passed" in done.stdout, done.stdout


def test_its_tool_command_and_bank_work_through_the_cli(dma, site, scripted_ollama):
    assert "plants: water_plant, thirsty_plants, plants tier, /plants, plants banks" in dma("plugins", env=site).stdout
    scripted_ollama('{"tool": "water_plant", "plant": "fern"}')
    assert "fern: last watered on 20" in dma(input="the fern had some water\n/plants\n", env=site).stdout
    bank = Path(site["PYTHONPATH"], "dma_plants/banks/plants.txt")
    assert "Wrote 5 rows" in dma("data", "generate", "--only", bank, env=site).stderr
