"""Termtide as a guest in another program."""

import csv
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from inspect import isfunction

import pytest

from curation.host import without

HOST = """
import asyncio, csv, json, sys
import scipy.linalg
from sqlmodel import Field, SQLModel
from threadpoolctl import threadpool_info, threadpool_limits

def state():
    blas = sorted(pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas")
    return [blas, csv.field_size_limit(), list(map(repr, sys.meta_path)), [*SQLModel.metadata.tables]]

class Report(SQLModel, table=True):
    id: int = Field(primary_key=True)

threadpool_limits(2, "blas")
before, during = state(), []
from curation import Workspace

async def cell():
    workspace = Workspace.open("guest")
    workspace.ingest([sys.argv[1]], progress=lambda *_: during.extend(state()[0]))
    return [[one.id, one.score] for one in [*workspace.terms(), *workspace.topics()]]

scores, after = asyncio.run(cell()), state()
slow_imports = "umap" in sys.modules
import bertopic.plotting._topics, bertopic.representation, thinc.compat
whole = [thinc.compat.has_torch, bertopic.plotting._topics.HAS_UMAP, bertopic.representation.PartOfSpeech.__name__]
print(json.dumps([before, after, sorted(set(during)), slow_imports, whole, scores]))
"""


def test_a_host_keeps_its_libraries_and_settings_and_gets_the_results_of_a_command(tmp_path, sample, workspace):
    # The host has UMAP. This stands in for it, since the real one compiles for most of a minute.
    (tmp_path / "umap.py").write_text("UMAP = None")
    variables = {name: value for name, value in os.environ.items() if name != "OPENBLAS_NUM_THREADS"}
    output = subprocess.check_output([sys.executable, "-c", HOST, sample[0]], cwd=tmp_path, env=variables)
    before, after, threads_during, slow_imports, whole, scores = json.loads(output)

    assert after == before
    assert (threads_during, slow_imports, whole) == ([1], False, [True, True, "PartOfSpeech"])
    assert scores == [[one.id, one.score] for one in [*workspace.terms(), *workspace.topics()]]


def test_the_workspace_and_each_accessor_that_computes_hold_blas_to_one_thread(empty):
    accessors = "browse models termbase steering insight words intake gists entities categories keeping recurrences"
    for service in [empty, *(getattr(empty, name) for name in accessors.split())]:
        methods = [one for name, one in vars(type(service)).items() if isfunction(one) and not name.startswith("_")]
        assert {hasattr(method, "__wrapped__") for method in methods} == {True}, service


def test_a_long_cell_is_read_and_the_hosts_limit_stays(empty, write):
    limit, text = csv.field_size_limit(), "The pump leaked. " * 10_000
    (report,) = empty.intake.read([write("long.csv", [{"id": "1", "text": text}])]).reports
    assert len(report.text) > limit == csv.field_size_limit()


def test_a_module_is_hidden_only_within_the_block_and_its_thread(tmp_path, monkeypatch):
    for name in ("wanted_meanwhile", "wanted_later"):
        (tmp_path / f"{name}.py").write_text("found = True")
    monkeypatch.syspath_prepend(tmp_path)
    with without("wanted_meanwhile", "wanted_later"), ThreadPoolExecutor(1) as other:
        with pytest.raises(ModuleNotFoundError):
            import_module("wanted_later")
        assert other.submit(import_module, "wanted_meanwhile").result().found
    assert import_module("wanted_later").found
