"""Looks at a page as a stickler would, and notes what is wrong with it."""

from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect

WIDE, NARROW = {"width": 1440, "height": 900}, {"width": 390, "height": 800}
# The rules whose answer can change with the colours, or with the width.
OF_LOOKS = ["color-contrast", "link-in-text-block", "scrollable-region-focusable", "link-name"]

_VIOLATIONS = """async (options) => {
  const { violations } = await axe.run({ ...options, preload: false, resultTypes: ["violations"] });
  return violations.map(
    ({ id, nodes: [first] }) => `${id}: ${first.html.slice(0, 150)} ${first.failureSummary}`,
  );
}"""


class Inspector:
    def __init__(self, browser, origin):
        self.faults, self._origin, self._where = [], origin, ""
        self.also_faulty = ""  # a selector that nothing may match
        context = browser.new_context(base_url=origin, reduced_motion="reduce")
        context.add_init_script(AXE_SCRIPT)
        self.page = context.new_page()
        self.page.on("console", self._logged)
        self.page.on("pageerror", self._note)
        self.page.on("request", self._asked)
        self.page.on("websocket", self._asked)

    def become(self, client):
        """Takes over the session of one of Django's test clients."""
        self.page.goto("about:blank")
        self.page.context.clear_cookies()
        self.page.context.add_cookies(
            [{"name": n, "value": c.value, "url": self._origin} for n, c in client.cookies.items()]
        )

    def visit(self, address):
        self._where = address
        self.page.goto(address)
        self.look()

    def look(self):
        """At the page with everything unfolded: on a desk by day, and on a phone by night."""
        expect(self.page.locator(".htmx-request, [ws-connect]:not([data-live])")).to_have_count(0)
        self.page.locator("main details").evaluate_all("all => all.forEach((d) => d.open = true)")
        if self.also_faulty and (found := self.page.locator(self.also_faulty)).count():
            self._note(found.first.evaluate("one => one.outerHTML"))
        self._look_in("light", WIDE, {})
        self._look_in("dark", NARROW, {"runOnly": OF_LOOKS})

    def _look_in(self, scheme, size, options):
        self.page.emulate_media(color_scheme=scheme)
        self.page.set_viewport_size(size)
        for violation in self.page.evaluate(_VIOLATIONS, options):
            self._note(f"{scheme}, {violation}")
        if (width := self.page.evaluate("document.documentElement.scrollWidth")) > size["width"]:
            self._note(f"{width} pixels wide in a window of {size['width']}")

    def _logged(self, line):
        # Chromium logs the status of a page that is itself a refusal, such as "no such page".
        own_status = "a status of" in line.text and self._where in line.location["url"]
        if line.type == "error" and not own_status:
            self._note(f"{line.text} {line.location['url']}")

    def _asked(self, request):
        url = request.url.removeprefix("blob:").replace("ws://", "http://", 1)
        if not url.startswith((f"{self._origin}/", "data:")):
            self._note(f"a request for {request.url}")

    def _note(self, fault):
        self.faults.append(f"{self._where}: {fault}")
