"""`hub.py REPOSITORY REVISION` lists its files as JSON; with `FOLDER FILE...` it downloads those."""

import json
import sys

from huggingface_hub import errors, hf_hub_download, model_info

LISTING_SECONDS = 30


def main(repository: str, revision: str, folder: str = "", *files: str) -> None:
    # Asked before a download too: this fails at once and with the cause, and fixes one commit for all parts.
    info = model_info(repository, revision=revision, timeout=LISTING_SECONDS)
    for file in files:
        hf_hub_download(repository, file, revision=info.sha, local_dir=folder)
    print(json.dumps([sibling.rfilename for sibling in info.siblings]))


def explain(error: Exception) -> str:
    match error:
        case errors.GatedRepoError():
            return "it is gated. Accept its terms on Hugging Face and set HF_TOKEN."
        case errors.RepositoryNotFoundError():
            return "Hugging Face has no such repository. Check the name; a private one needs HF_TOKEN."
        case errors.RevisionNotFoundError():
            return "it has no such branch or commit."
        case errors.HfHubHTTPError():
            return f"Hugging Face answered HTTP {error.response.status_code}. {error.server_message or ''}"
        case errors.HTTPError() | errors.LocalEntryNotFoundError() | ConnectionError():
            return f"Hugging Face cannot be reached ({error}). Check the network, or use local:<file>."
    return str(error)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except Exception as error:
        raise RuntimeError(explain(error)) from error
