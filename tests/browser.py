"""Use a page from `to_html` in real Chromium, as a person would."""

import shutil
from contextlib import contextmanager

import pandas as pd

CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])),
    None,
)


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


class Visit:
    """One tab. It notes each request for another file, and each error."""

    def __init__(self, browser):
        self.page, self.requests, self.errors = browser.new_page(), [], []
        self.page.set_default_timeout(20_000)
        self.page.on("request", self._note_request)
        self.page.on("pageerror", self.errors.append)
        self.page.on("console", self.errors.append)

    def _note_request(self, request):
        if request.url != self._address and not request.url.startswith("data:"):
            self.requests.append(request.url)

    def open(self, path):
        self._address, self._folder, self._uploads = path.as_uri(), path.parent, 0
        self.page.goto(self._address)
        self.page.locator("#field-0[aria-invalid]").wait_for()
        return self

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def text(self, selector):
        return self.page.inner_text(selector)

    def enter(self, patient):
        """Set every field at once: Playwright takes a while over each by itself."""
        cells = {name: "" if pd.isna(v) else str(v) for name, v in patient.items()}
        self.page.evaluate(
            """(cells) => {
              for (const { control, textContent } of document.querySelectorAll(".field label")) {
                control.value = cells[textContent].replace(/\\.0$/, "");
                if (control.selectedIndex < 0) control.value = "(none of these)";
              }
              document.forms[0].dispatchEvent(new Event("input"));
            }""",  # noqa: E501
            cells,
        )

    def contributions(self):
        rows = self.page.locator("#chart [data-field]")
        pairs = rows.evaluate_all("rows => rows.map(row => ({...row.dataset}))")
        return pd.Series({pair["field"]: float(pair["value"]) for pair in pairs})

    def upload(self, content):
        """Choose a file, and give what the page then says."""
        self._uploads += 1  # the same name again would be no change
        file = self._folder / f"patients-{self._uploads}.csv"
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        self.page.set_input_files("#file", file)
        self.page.locator("#status", has_text="scored").wait_for()
        return self.text("#status")

    def download(self, button="#download"):
        with self.page.expect_download() as started:
            self.page.click(button)
        return started.value.path()

    def score(self, X):
        self.upload(X.to_csv(index=False))
        return pd.read_csv(self.download(), dtype={"decision": str, "notes": str})
