"""The report in a real browser."""

import base64
import contextlib
import http.server
import subprocess
import threading
import time

from tests.browser.chromium import Chromium, Tab
from tests.report.harness import LOGMILL, SAMPLES, TIMED, ReportCase, access_line, app_line

# Elements and attributes that load, lead or run something. The page's own script and icon are the only ones.
ACTIVE_PARTS = """[...document.querySelectorAll("*")].filter(e =>
    e.matches("a, area, base, embed, form, iframe, img, image, link, object, script, use, [href], [src]") ||
    e.matches("[style]:not(body > .tip), body style, body meta") ||
    e.getAttributeNames().some(name => name.startsWith("on"))
).map(e => e.localName)"""


class Witness(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.send_error(404)

    def log_message(self, *_):
        pass


class BrowserCase(ReportCase):
    @classmethod
    def setUpClass(cls):
        cls.browser = Chromium()
        cls.addClassCleanup(cls.browser.close)

    def open(self, **settings):
        tab = Tab(self.browser, self.output, **settings)
        self.addCleanup(tab.close)
        return tab


class HostileLogTest(BrowserCase):
    def setUp(self):
        super().setUp()
        self.server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Witness)
        self.server.asked = []
        threading.Thread(target=self.server.serve_forever, args=[0.02], daemon=True).start()
        self.addCleanup(self.server.server_close)
        self.addCleanup(self.server.shutdown)
        self.url = f"http://127.0.0.1:{self.server.server_port}/"
        self.image = f"<img/src='{self.url}'/onerror='ran=1'>"

    def hostile_report(self):
        texts = [self.image, "<script>ran=1</script>", "</bdi></span></th></table><svg/onload='ran=1'>", "<!--",
                 f"<a/href='{self.url}'>link</a>", f"<style>@import'{self.url}';</style>", "'\\\"onmouseover='ran=1'",
                 "javascript:ran=1", "&ltb&gt", "{{panels}}", "\u202egnp.php", "\udcc0<\udcff", "\x1b[2J\x7f"]
        lines = [self.image]
        for at, text in enumerate(texts):
            for status, ending in [(200, ""), (200, ".png"), (404, ""), (500, "")]:
                lines.append(access_line(at * 60, path=f"/{text}{ending}", status=status, referer=f"http://{text}",
                                         agent=f"{text}/1 CFNetwork"))
            lines.append(access_line(path=f"/{text}"))
            lines.append(access_line(ip=text, referer=self.url, agent=f"{text}bot/1 CFNetwork"))
        self.report("-w", f'path!="</code>{self.image}"', self.log(lines, "<img src=x onerror=ran=1>.log"))

    def check_inert(self, tab):
        for selector in [".plot", "#pages summary", "#pages thead button", "#browsers bdi", "#clients bdi",
                         "#lines bdi"]:
            tab.click(selector)
        for row in range(1, 14):
            tab.hover(f"#pages tbody tr:nth-child({row}) span")
        self.assertEqual(tab.evaluate("typeof ran"), "undefined")
        self.assertEqual(tab.evaluate(ACTIVE_PARTS), ["link", "script"])
        self.assertEqual([url for url in tab.requested_urls() if url != "data:,"], [self.output.resolve().as_uri()])
        self.assertEqual(self.server.asked, [])
        self.assertEqual(tab.complaints(), [])
        self.assertLessEqual({"/<script>ran=1</script>", "/&ltb&gt", "/{{panels}}", "/\\xe2\\x80\\xaegnp.php",
                              "/\\xc0<\\xff", "/\\x1b[2J\\x7f"}, set(tab.visible_texts("#pages bdi")))
        for panel in ["#bots", "#not-found"]:
            self.assertIn(self.image, tab.evaluate(f"document.querySelector('{panel}').textContent"))

    def test_log_text_stays_text(self):
        self.hostile_report()
        self.check_inert(self.open())

    def test_escaping_holds_without_the_policy(self):
        self.hostile_report()
        self.check_inert(self.open(policy=False))

    def test_the_policy_holds_without_escaping(self):
        self.hostile_report()
        self.output.write_text(self.output.read_text("utf-8").replace("<main>", "<main>" + self.image), "utf-8")
        self.assertEqual((self.open().evaluate("typeof ran"), self.server.asked), ("undefined", []))
        # With neither, these checks do notice.
        self.assertEqual((self.open(policy=False).evaluate("typeof ran"), self.server.asked), ("number", ["/"]))

    def test_long_text_does_not_widen_a_phone(self):
        self.hostile_report()
        self.assertEqual(self.open(width=360).evaluate("document.documentElement.scrollWidth"), 360)


class ReadingTest(BrowserCase):
    def setUp(self):
        super().setUp()
        self.page = self.report(*TIMED, SAMPLES / "timed.log")

    def test_a_chart_gives_the_values_under_the_pointer(self):
        rows = self.page.rows("timeline")
        busiest = max(range(len(rows)), key=lambda at: int(rows[at][1]))
        tab = self.open()
        tab.hover(".wide > div", across=0)
        self.assertEqual(tab.visible_texts(".tip"), [])
        tab.hover(".wide line[x2='100%'][y1='50%']", across=(busiest + 0.5) / len(rows))
        _, requests, views, *_ = rows[busiest]
        self.assertEqual(tab.visible_texts(".tip p")[:2], [f"Requests{requests}", f"Page views{views}"])
        self.assertRegex(tab.visible_texts(".tip p")[-1], r"^Error rate[\d.]+%$")

    def test_rounded_numbers_and_heat_cells_give_exact_values(self):
        tab = self.open()
        tab.hover("dd[data-name=sent]")
        self.assertEqual(tab.visible_texts(".tip"), [f"{int(self.page.totals()['sent']):,} bytes"])
        tab.hover(".heat .shade8")
        self.assertRegex(tab.visible_texts(".tip")[0], r"^\w{3} \d\d:00: \d+ requests on average$")

    def test_tables_sort_by_exact_value(self):
        sent = sorted((int(row[2]) for row in self.page.rows("clients")), reverse=True)
        tab = self.open()
        for expected in [sent, sent[::-1]]:
            tab.click("#clients th[data-name=sent] button")
            cells = "[...document.querySelectorAll('#clients td:nth-child(4)')]"
            self.assertEqual(tab.evaluate(cells + ".map(e => Number(e.dataset.value))"), expected)

    def test_it_reads_without_scripts(self):
        tab = self.open(scripts=False)
        self.assertEqual(len(tab.visible_texts(".plot")), 5)
        self.assertEqual(tab.visible_texts(".command code"), [self.page.command(panel) for panel in self.page.panels])
        self.assertEqual(len(tab.visible_texts("#clients tbody tr")), 10)
        tab.click("#clients summary")
        self.assertEqual(len(tab.visible_texts("#clients tbody tr")), len(self.page.rows("clients")))

    def test_dark_on_screen_and_light_in_print(self):
        card_colour = "getComputedStyle(document.querySelector('.card')).backgroundColor"
        light = self.open().evaluate(card_colour)
        tab = self.open(scheme="dark")
        self.assertNotEqual(tab.evaluate(card_colour), light)
        tab.call("Emulation.setEmulatedMedia", media="print",
                 features=[{"name": "prefers-color-scheme", "value": "dark"}])
        self.assertEqual(tab.evaluate(card_colour), light)

    def test_it_fits_any_width(self):
        for width in [320, 390, 768, 1024, 1920]:
            self.assertEqual(self.open(width=width).evaluate("document.documentElement.scrollWidth"), width)

    def test_a_command_that_is_open_is_copied(self):
        self.browser.call("Browser.grantPermissions", permissions=["clipboardReadWrite", "clipboardSanitizedWrite"])
        tab = self.open()
        tab.call("Emulation.setFocusEmulationEnabled", enabled=True)
        for panel in ["pages", "statuses"]:
            tab.click(f"#{panel} .command code")
            tab.click(f"#{panel} .command button")
            self.assertEqual(tab.evaluate("navigator.clipboard.readText()"), self.page.command(panel))

    def test_the_focus_is_always_seen(self):
        seen = """(focused => {
            const box = focused.getBoundingClientRect();
            const isSeen = box.bottom > 0 && box.top < innerHeight && getComputedStyle(focused).outlineStyle != "none";
            return [focused.localName, isSeen];
        })(document.activeElement)"""
        tab = self.open()
        stops = []
        for _ in range(200):
            tab.press("Tab")
            if tab.evaluate(seen)[0] == "summary":
                tab.press("Enter")
            if tab.evaluate(seen)[0] == "body":
                break
            stops.append(tab.evaluate(seen))
        self.assertEqual([name for name, is_seen in stops if not is_seen], [])
        self.assertLessEqual({"dd", "div", "summary", "input", "button", "th", "td", "code"},
                             {name for name, _ in stops})

    def test_the_arrows_reach_the_heat_map_the_charts_and_exact_values(self):
        tab = self.open()
        tab.press("Tab")

        def tip_after(selector, *keys):
            tab.evaluate(f"document.querySelector('{selector}').focus()")
            for key in keys:
                tab.press(key)
            return tab.visible_texts(".tip")[0]

        self.assertEqual(tip_after(".heat [tabindex]", "ArrowDown", "ArrowRight", "ArrowRight"),
                         f"Tue 09:00: {self.page.means()['Tue', 9]} requests on average")
        self.assertIn(f"Requests{self.page.rows('timeline')[2][1]}Page", tip_after(".chart > div", *["ArrowRight"] * 2))
        self.assertEqual(tip_after("#clients tbody [tabindex]", "ArrowDown", *["ArrowRight"] * 3),
                         f"{int(self.page.rows('clients')[1][2]):,} bytes")


class LongTablesTest(BrowserCase):
    """Of 1,500 clients and routes, the last 300 make one request each, and those are the largest and slowest."""

    def setUp(self):
        super().setUp()
        self.page = self.report(*TIMED, self.log(
            access_line(0, f"10.0.{number // 250}.{number % 250}", f"/a{number}{ending}", status, 2 * number ** 3)
            + f" site {number}" for number in range(1500) for ending, status in [(".png", 200), ("/" + "w" * 60, 404)]
            for _ in range(1 if number >= 1200 else 2)))

    def test_each_column_sorts_to_its_true_top_rows(self):
        tab = self.open()
        for panel, column in [("clients", "sent"), ("assets", "sent"), ("latency", "p99")]:
            with self.subTest(panel):
                tab.click(f"#{panel} summary")
                for _ in range(2):
                    tab.click(f"#{panel} th[data-name={column}] button")
                    command = tab.visible_texts(f"#{panel} .command code")[0]
                    self.assertIn(f"--sort {column} --top 100", command)
                    self.assertEqual(tab.visible_texts(f"#{panel} tbody bdi"), [row[0] for row in self.paste(command)])

    def test_the_filter_finds_a_folded_row_and_shows_its_whole_path(self):
        wanted = self.page.rows("not-found")[150][0]
        tab = self.open()
        tab.click("#not-found input")
        tab.call("Input.insertText", text=wanted[:8].upper())
        self.assertEqual(tab.visible_texts("#not-found tbody bdi"), [wanted])
        self.assertRegex(tab.visible_texts("#not-found summary span")[0], r"^1 of the [\d,]+ in this page, of 1,500$")
        key = "document.querySelector('#not-found th span')"
        self.assertTrue(tab.evaluate(f"{key}.scrollWidth <= {key}.clientWidth"))

    def test_the_filter_offers_a_command_for_a_row_that_the_page_lacks(self):
        rare = "/zz/My%20File's%20(1).c++"
        self.report(self.log([access_line(path=f"/{number}", status=404) for number in range(1500)] * 2 +
                             [access_line(path=rare, status=404), access_line(path="/A%20b", status=404)] +
                             [access_line(path="/A%20b", status=404)] * 9))
        tab = self.open()
        tab.click("#not-found input")
        tab.call("Input.insertText", text="a b")
        self.assertEqual(tab.visible_texts("#not-found tbody bdi"), ["/A b"])
        tab.evaluate("document.activeElement.select()")
        tab.call("Input.insertText", text="my file's (1).c++")
        self.assertEqual(tab.visible_texts("#not-found tbody bdi"), [])
        self.assertEqual([row[0] for row in self.paste(tab.visible_texts("#not-found .offered code")[0])], [rare])
        tab.evaluate("document.activeElement.select()")
        tab.call("Input.insertText", text="my%20file's")
        self.assertEqual([row[0] for row in self.paste(tab.visible_texts("#not-found .offered code")[0])], [rare])

    def test_in_print_a_table_says_how_much_it_shows_and_repeats_its_titles(self):
        tab = self.open()
        tab.click("#clients summary")
        pdf = base64.b64decode(tab.call("Page.printToPDF")["data"])
        pages = subprocess.run(["pdftotext", "-layout", "-", "-"], input=pdf,
                               capture_output=True).stdout.decode().split("\f")
        self.assertRegex("".join(pages), r"(?s)Assets.{,300}\b10 of 1,500")
        with_clients = [page for page in pages if "10.0." in page]
        self.assertGreater(len(with_clients), 2)
        for page in with_clients:
            self.assertRegex(page, r"Address +Requests")


class ApplicationTest(BrowserCase):
    def test_a_row_leads_to_its_records(self):
        errors = [app_line(at, "ERROR", f"can't reach \"the db\" after {at} tries") for at in range(3)]
        others = [app_line(9, "WARN", "can't reach \"the db\" after 9 tries"), app_line(10, "ERROR", "gave up")]
        self.report(self.log(errors + others))
        tab = self.open()
        tab.click("#problems tbody th")
        self.assertEqual(self.paste(tab.visible_texts("#problems .offered code")[0]), [[line] for line in errors])
        tab.press("ArrowDown")
        tab.press("Enter")
        self.assertEqual(self.paste(tab.visible_texts("#problems .offered code")[0]), [[others[1]]])

    def test_a_row_shows_its_level_and_exception_and_labels_its_times_on_a_phone(self):
        self.report(SAMPLES / "incident/app.log")
        tab = self.open(width=390)
        self.assertEqual(tab.visible_texts("#problems tbody tr:first-child :is(.level, small)"),
                         ["error", "⇒ java.lang.IllegalStateException"])
        labels = """[...document.querySelectorAll("#problems tbody tr:first-child td[data-title]")]
            .map(cell => getComputedStyle(cell, "::before").content)"""
        self.assertEqual(tab.evaluate(labels), ['"First seen"', '"Last seen"'])

    def wait_for(self, condition):
        limit = time.monotonic() + 60
        while time.monotonic() < limit:
            # A page that is just reloading has no script to ask.
            with contextlib.suppress(RuntimeError):
                if condition():
                    return
            time.sleep(.1)
        self.fail("it did not happen in time")

    def test_a_followed_page_starts_empty_reloads_and_keeps_what_the_reader_chose(self):
        def append(lines):
            with open(self.folder / log, "a") as file:
                file.writelines(line + "\n" for line in lines)
        log = self.log([], "app.log")
        follower = subprocess.Popen([LOGMILL, "report", "--follow", "-q", "-o", self.output, log], cwd=self.folder)
        self.addCleanup(follower.wait)
        self.addCleanup(follower.kill)
        self.wait_for(lambda: self.output.exists() and "No records to show yet" in self.output.read_text())
        append(app_line(at, "INFO", " ".join([f"step{letter}"] * (1 + at)))
               for at, letter in enumerate("abcdefghijklm"))
        self.wait_for(lambda: "stepm" in self.output.read_text())
        tab = self.open()
        tab.click("#patterns th[data-name=first] button")
        tab.click("#patterns input")
        tab.call("Input.insertText", text="stepb")
        append([app_line(20, "ERROR", "stepb failed")])
        self.wait_for(lambda: tab.visible_texts("dd[data-name=errors]") == ["1"] and tab.visible_texts(".list input"))
        self.assertEqual(tab.visible_texts("#patterns tbody bdi"), ["stepb failed", "stepb stepb"])
        self.assertEqual(tab.visible_texts("#patterns th[aria-sort]"), ["First seen"])
        follower.terminate()
        self.assertEqual(follower.wait(), 0)
        self.assertNotIn("data-reload-seconds=", self.output.read_text())
