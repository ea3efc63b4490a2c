import re
import runpy
import tomllib
from pathlib import Path

import pytest
from folders import copy_of, variant

from mariogen.pipeline.subsets import BUNDLED
from mariogen.platformer import PLATFORMER
from mariogen.qa.asks import asks_of

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"


def test_the_gallery_is_what_its_script_writes_and_has_every_ask_and_subset(tmp_path):
    runpy.run_path(DOCS / "gallery.py")["main"](tmp_path)
    text = (DOCS / "gallery.md").read_text(encoding="utf-8")
    assert (tmp_path / "gallery.md").read_text(encoding="utf-8") == text
    subsets, asks = map(set, zip(*re.findall(r"## (\w+): `(\w+)`", text), strict=True))
    assert subsets >= set(BUNDLED) and asks == set(asks_of(PLATFORMER))


def test_each_subset_in_the_settings_page_gives_questions(folder, tmp_path):
    tables = re.findall(r"```toml\n(.*?)```", (DOCS / "settings.md").read_text(encoding="utf-8"), re.DOTALL)
    subsets = tomllib.loads("".join(tables))["subsets"]
    items = variant(copy_of(folder, tmp_path), subsets, subsets=subsets)
    assert {item["subset"] for item in items} == {"SHELLS", "CHAINS"}


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(DOCS.glob("*.md"))], ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
