"""The peer: JATE's C-value and BERTopic, both as they come. It runs in an environment that has them."""

import json
import sys
import tempfile
from importlib import import_module
from pathlib import Path


def main() -> None:
    texts = [json.loads(line)["text"] for line in Path(sys.argv[1]).read_bytes().splitlines()]
    with tempfile.TemporaryDirectory() as corpus:
        for at, text in enumerate(texts):
            (Path(corpus) / f"{at}.txt").write_bytes(text.encode())
        import_module("jate").extract_corpus(corpus, algorithm="cvalue")
    import_module("bertopic").BERTopic().fit(texts)


if __name__ == "__main__":
    main()
