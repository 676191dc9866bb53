"""What axe-core finds on a page in both colour schemes, and whether the page fits a narrow window.

With NAMESAKE_TEST_SCREENSHOTS set to a folder, a picture of each page is left there.
"""

import os
import re
from pathlib import Path

import pytest

AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
SERIOUS_FINDINGS = """async () => (await axe.run({ resultTypes: ["violations"] })).violations
  .filter(({ impact }) => ["serious", "critical"].includes(impact))
  .map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 160)}`)"""
CONTRAST_FINDINGS = SERIOUS_FINDINGS.replace("resultTypes", 'runOnly: ["color-contrast"], resultTypes')


@pytest.fixture
def findings(page, request):
    if AXE.exists():
        page.context.add_init_script(path=AXE)

    def picture(address, look):
        if folder := os.environ.get("NAMESAKE_TEST_SCREENSHOTS"):
            name = re.sub(r"\W+", "-", f"{request.node.name[5:12]} {address[:40]} {look}")
            page.screenshot(path=f"{folder}/{name}.png", full_page=True)

    def on(address, status=200):
        if not AXE.exists():  # only now, so that a test's earlier checks run without axe-core too
            (pytest.fail if os.environ.get("CI") else pytest.skip)("axe-core is missing: run `npm install`")
        page.set_viewport_size({"width": 1366, "height": 768})
        page.emulate_media(color_scheme="light")
        assert page.goto(address, wait_until="networkidle").status == status, address
        found = page.evaluate(SERIOUS_FINDINGS)
        picture(address, "light")
        page.emulate_media(color_scheme="dark")
        page.set_viewport_size({"width": 400, "height": 800})
        found += page.evaluate(CONTRAST_FINDINGS)
        picture(address, "dark")
        if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            found.append("too wide")
        return [f"{address}: {finding}" for finding in found]

    return on
