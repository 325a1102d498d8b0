"""The HTML report's size, writing time and opening time. Run: python -m benchmarks.report"""

import tempfile
import time
from pathlib import Path

from lukre_lab.report.html import render_report
from lukre_lab.verdict.conclusion import assess
from tests.support.browser import chromium
from tests.support.stored_runs import make_case, make_run, make_trial

SHAPES = ((100, 5), (400, 5), (2000, 1))  # cases, repeats
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def main() -> None:
    print("cases  trials    MB    CPU s  write time a trial, to the first row's  open s  find case s")
    first = None
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        for count, repeats in SHAPES:
            cases = [make_case(number) for number in range(count)]
            trials = [
                make_trial(case, repeat + 1, calls=7, given=20, stored=None if at % 5 else {"amount": "1.00"})
                for at, case in enumerate(cases)
                for repeat in range(repeats)
            ]
            stored = make_run(Path(folder) / str(count), cases, trials)
            start = time.process_time()
            stored.folder.report_file.write_text(render_report(assess(stored)))
            writing = time.process_time() - start
            first = first or writing / len(trials)

            page = browser.new_page()
            start = time.perf_counter()
            page.goto(stored.folder.report_file.as_uri())
            page.evaluate(PAINTED)
            opened = time.perf_counter()
            page.fill("#search", cases[-1].id)
            last = page.locator(f"#case-{cases[-1].id}")
            last.locator("summary").first.click()
            last.locator(".bubble").first.wait_for()
            unpacking = time.perf_counter() - opened
            page.close()
            megabytes, ratio = stored.folder.report_file.stat().st_size / 1e6, writing / len(trials) / first
            print(f"{count:5} {len(trials):7} {megabytes:5.1f} {writing:8.1f} {ratio:39.2f}", end=" ")
            print(f"{opened - start:7.2f} {unpacking:12.2f}", flush=True)


if __name__ == "__main__":
    main()
