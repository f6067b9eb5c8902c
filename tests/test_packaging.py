"""What is installed from a wheel or from git works away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

CHECKOUT = Path(__file__).resolve().parents[1]
PACKAGES = ["api", "curation", "labeling", "models"]


def run(*command, cwd, **variables):
    # PYTHONPATH could lead back to the checkout, and a git hook's variables to its repository.
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHONPATH", "GIT_"))}
    done = subprocess.run(
        command, cwd=cwd, env=inherited | variables, capture_output=True, text=True, timeout=600, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel(folder):
    """Built by way of the sdist, so that a file missing from either shows."""
    build = [sys.executable, "-m", "uv", "build", "--no-build-isolation", "--python", sys.executable]
    run(*build, "--out-dir", folder / "dist", CHECKOUT, cwd=folder)
    (built,) = (folder / "dist").glob("*.whl")
    return built


def git_url(folder):
    """A repository of the working tree, since the checkout's own lacks what is not yet committed."""
    repository = folder / "termtide.git"
    git = ["git", f"--git-dir={repository}", f"--work-tree={CHECKOUT}"]
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    run("git", "init", "--bare", repository, cwd=folder)
    run(*git, "add", "--all", cwd=CHECKOUT)
    run(*git, *author, "commit", "--no-verify", "--no-gpg-sign", "--message=Snapshot", cwd=CHECKOUT)
    return f"git+{repository.as_uri()}"


def site_packages(environment):
    return Path(sysconfig.get_path("purelib", "venv", {"base": environment}))


def files_in(folder):
    found = (path.relative_to(folder) for path in folder.rglob("[!.]*") if path.is_file())
    return {path for path in found if "__pycache__" not in path.parts}


@pytest.fixture(scope="module", params=[wheel, git_url])
def environment(request, tmp_path_factory):
    """A new environment with Termtide installed, and its dependencies borrowed from the running one."""
    folder = tmp_path_factory.mktemp("installed").resolve()
    environment = folder / "environment"
    venv.create(environment, symlinks=True)
    # Python does not follow the .pth files of a folder named in a .pth file, so the editable install stays out.
    borrowed = [sysconfig.get_path("purelib"), sysconfig.get_path("platlib")]
    (site_packages(environment) / "borrowed.pth").write_text("\n".join(borrowed))
    offline = ["--no-deps", "--no-index", "--no-build-isolation"]
    pip = [environment / "bin/python", "-m", "pip"]
    run(*pip, "install", *offline, "--ignore-installed", request.param(folder), cwd=folder)
    return environment


def test_the_installed_packages_run_and_the_checkout_is_out_of_reach(environment, tmp_path):
    python, site = environment / "bin/python", site_packages(environment)

    search_path = run(python, "-c", "import sys; print(*sys.path, sep='\\n')", cwd=tmp_path).splitlines()
    migrations = run(python, "-c", "from models.revisions import MIGRATIONS; print(MIGRATIONS)", cwd=tmp_path)

    assert CHECKOUT not in {(tmp_path / entry).resolve() for entry in search_path}
    assert Path(migrations.strip()) == site / "models/migrations"
    assert sorted(path.name for path in site.iterdir() if not path.suffix) == PACKAGES


def test_every_file_ships(environment):
    site = site_packages(environment)

    assert files_in(site / "models/migrations") == files_in(CHECKOUT / "alembic")
    for package in PACKAGES:
        assert files_in(site / package) >= files_in(CHECKOUT / package)


def test_the_command_ingests_reports_and_lists_their_terms(environment, tmp_path):
    termtide, workspace = environment / "bin/termtide", tmp_path / "workspace"
    sample = site_packages(environment) / "api/sample/batch-1.jsonl"
    (tmp_path / "some.jsonl").write_bytes(sample.read_bytes())
    outside = {"cwd": tmp_path, "TERMTIDE_WORKSPACE": str(workspace)}

    run(termtide, "ingest", "some.jsonl", "--batch", "b", **outside)
    listed = run(termtide, "terms", "list", "--format", "jsonl", "--limit", "5", **outside)

    terms = [json.loads(line) for line in listed.splitlines()]
    assert [term["status"] for term in terms] == ["pending"] * 5
    assert all(term["term"].lower() in sample.read_text().lower() for term in terms)
    assert any(workspace.iterdir())


def test_the_pins_satisfy_the_declared_dependencies():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())
    declared = [Requirement(line) for line in project["project"]["dependencies"] + project["dependency-groups"]["dev"]]
    declared = [wanted for wanted in declared if wanted.name not in project["tool"]["uv"]["exclude-dependencies"]]
    lines = [line for file in CHECKOUT.glob("requirements*.txt") for line in file.read_text().splitlines()]
    pins = [line.partition(" ;")[0].split("==") for line in lines if not line.startswith("#")]

    unmet = [
        str(wanted)
        for wanted in declared
        if not any(name == canonicalize_name(wanted.name) and version in wanted.specifier for name, version in pins)
    ]

    assert not unmet, "Pin these with ./run lock"
    assert not [name for name, version in pins if Version(version).is_prerelease]


def test_without_the_right_python_the_script_says_what_to_install(tmp_path):
    for name in ("run", "requirements.txt"):
        shutil.copy(CHECKOUT / name, tmp_path)
    (tmp_path / ".python-version").write_text("3.99\n")
    variables = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "UV_PYTHON_DOWNLOADS": "never"}

    done = subprocess.run([tmp_path / "run"], env=os.environ | variables, capture_output=True, text=True, check=False)

    assert done.returncode == 1
    assert "Termtide needs Python 3.99" in done.stderr
    assert "uv python install 3.99" in done.stderr
