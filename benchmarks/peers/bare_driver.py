"""The least that any harness can do: post each message to the gateway, and look for the amount in the reply."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from pathlib import Path
from urllib.request import Request, urlopen

url, turns, at_once = sys.argv[1], json.loads(Path(sys.argv[2]).read_text()), int(sys.argv[3])


def passes(turn):
    body = json.dumps({"photo": None, **turn}).encode()
    with urlopen(Request(f"{url}/turn", body, {"content-type": "application/json"})) as response:
        return turn["amount"] in json.load(response)["text"]


with ThreadPoolExecutor(at_once) as pool:
    chats = [list(chat) for _, chat in groupby(turns, lambda turn: turn["sender"])]
    sys.exit(not all(list(pool.map(lambda chat: all(map(passes, chat)), chats))))
