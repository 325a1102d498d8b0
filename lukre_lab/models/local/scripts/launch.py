"""This script runs the script named first, and prints why it failed on stdout instead of a traceback."""

import runpy
import sys

if __name__ == "__main__":
    del sys.argv[0]
    try:
        runpy.run_path(sys.argv[0], run_name="__main__")
    except (Exception, KeyboardInterrupt) as error:
        print(str(error) or type(error).__name__)
        sys.exit(1)
