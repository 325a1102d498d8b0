"""Every telemetry figure, printed last. Exits 1 on a miss. Run `python -m benchmarks.telemetry` on a quiet machine."""

import sys

from benchmarks import telemetry_admin, telemetry_collector, telemetry_export, telemetry_ingest
from benchmarks.figures import report

if __name__ == "__main__":
    parts = (telemetry_collector, telemetry_ingest, telemetry_admin, telemetry_export)
    sys.exit(report([figure for part in parts for figure in part.measure()]))
