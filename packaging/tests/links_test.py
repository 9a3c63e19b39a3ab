"""The manual's pages link to files and headings that exist, and the README lists every page."""

import re

import harness

README = harness.ROOT / "README.md"
PAGES = sorted((harness.ROOT / "docs").glob("*.md"))


def linked(page):
    targets = re.findall(r"\]\(([^():#\s]+)(?:#[^()]*)?\)", page.read_text())
    return {(page.parent / target).resolve() for target in targets}


def anchors(page):
    """As GitHub makes them of the headings."""
    prose = re.sub(r"(?ms)^```.*?^```", "", page.read_text())
    headings = re.findall(r"(?m)^#+ (.*)", prose)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Links(harness.TestCase):
    def test_every_link_leads_to_a_file(self):
        for page in (README, harness.ROOT / "bench/README.md", *PAGES):
            with self.subTest(page.name):
                self.assertEqual([str(path) for path in linked(page) if not path.exists()], [])

    def test_every_anchor_leads_to_a_heading(self):
        for page in (README, *PAGES):
            for name, anchor in re.findall(r"\]\(([^():#\s]*)#([^()]*)\)", page.read_text()):
                with self.subTest(f"{page.name}: {name}#{anchor}"):
                    self.assertIn(anchor, anchors(page.parent / name if name else page))

    def test_the_readme_lists_every_page(self):
        self.assertGreater(len(PAGES), 10)
        self.assertEqual(set(PAGES) - linked(README), set())


if __name__ == "__main__":
    harness.main()
