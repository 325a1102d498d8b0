"""The least that any harness can do: post each case to the gateway, and look for the amount in the reply."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.request import Request, urlopen

url, cases, at_once = sys.argv[1], json.loads(Path(sys.argv[2]).read_text()), int(sys.argv[3])


def passes(case):
    body = json.dumps({"sender": case["sender"], "text": case["text"], "photo": None}).encode()
    with urlopen(Request(f"{url}/turn", body, {"content-type": "application/json"})) as response:
        return case["amount"] in json.load(response)["text"]


with ThreadPoolExecutor(at_once) as pool:
    sys.exit(not all(list(pool.map(passes, cases))))
