"""This script prints a GGUF file's context length and chat templates as JSON. It fails on a truncated file."""

import json
import sys

import gguf


def main(file: str) -> None:
    fields = gguf.GGUFReader(file).fields
    context = fields.get(f"{fields['general.architecture'].contents()}.context_length")
    template_keys = ("tokenizer.chat_template", "tokenizer.chat_template.tool_use")
    templates = [fields[key].contents() for key in template_keys if key in fields]
    print(json.dumps({"context_tokens": context.contents() if context else None, "templates": templates}))


if __name__ == "__main__":
    main(sys.argv[1])
