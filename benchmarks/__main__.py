"""`make bench`: about twenty minutes on two otherwise idle cores."""

import sys

from benchmarks import relay, scale, speed
from benchmarks.figures import report

sys.exit(report([*relay.measure(), *speed.measure(), *scale.measure()]))
