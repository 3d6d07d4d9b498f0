"""The built wheel works away from the checkout."""

import shutil
import subprocess
import sys

from tests.support.commands import ROOT


def test_the_wheel_scrapes_the_demo_shop(cli, shop, tmp_path):
    source, installed = tmp_path / "source", tmp_path / "installed"
    shutil.copytree(ROOT / "gluecrawl", source / "gluecrawl", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "requirements.txt", "README.md"):
        shutil.copy(ROOT / name, source)
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-build-isolation", "--no-index"]
    subprocess.run([*pip, "--target", installed, source], check=True, capture_output=True)
    ours = {path.relative_to(source) for path in (source / "gluecrawl").rglob("*") if path.is_file()}
    assert {path for path in ours if not (installed / path).exists()} == set()

    (installed / "gluecrawl" / "settings.py").open("a").write('\nBOT_NAME = "from-the-wheel"\n')
    env = {"PYTHONPATH": str(installed)}
    cli("scrape", shop.url, "name and price of each product", "--name", "shop", env=env)
    assert "from-the-wheel" in cli.scrapy("-a", "job=shop", "-O", "shop.jsonl", env=env).stderr
    assert len(cli.rows("shop.jsonl")) == 24
