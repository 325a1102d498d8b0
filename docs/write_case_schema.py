"""Writes case.schema.json beside this file."""

import json
from pathlib import Path

from lukre_lab.suite.written import case_file_schema

if __name__ == "__main__":
    schema = json.dumps(case_file_schema(), indent=2)
    Path(__file__).with_name("case.schema.json").write_text(schema + "\n", encoding="utf-8")
