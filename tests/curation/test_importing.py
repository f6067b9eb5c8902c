from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

import pytest

from curation.importing import without


def test_a_module_is_hidden_only_within_the_block_and_its_thread(tmp_path, monkeypatch):
    for name in ("wanted_meanwhile", "wanted_later"):
        (tmp_path / f"{name}.py").write_text("found = True")
    monkeypatch.syspath_prepend(tmp_path)
    with without("wanted_meanwhile", "wanted_later"), ThreadPoolExecutor(1) as other:
        with pytest.raises(ModuleNotFoundError):
            import_module("wanted_later")
        assert other.submit(import_module, "wanted_meanwhile").result().found
    assert import_module("wanted_later").found
