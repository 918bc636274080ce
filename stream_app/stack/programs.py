"""Finds Redis, Java and Kafka, and fetches into a cache folder whatever the machine lacks."""

import asyncio
import fcntl
import logging
import os
import re
import shutil
import ssl
import subprocess
import zlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from reputation.errors import ReputationError

log = logging.getLogger(__name__)

POM = Path(__file__).with_name("pom.xml")
OLDEST_JAVA = 17


def redis_server() -> Path:
    if found := shutil.which("redis-server"):
        return Path(found)
    return from_conda_forge("redis-server", "redis-server>=7") / "redis-server"


def from_conda_forge(name: str, package: str) -> Path:
    """The folder that holds a package's programs."""
    return _cached(name, f"{name} from conda-forge", lambda to: _install(to, package)) / "bin"


def java() -> Path:
    if found := shutil.which("java"):
        banner = subprocess.run([found, "-version"], capture_output=True, text=True).stderr
        if (version := re.search(r'version "(\d+)', banner)) and int(version[1]) >= OLDEST_JAVA:
            return Path(found)
    return _java_and_maven() / "bin/java"


def kafka_jars() -> Path:
    """The folder that holds them."""

    def fetch(folder: Path) -> None:
        shutil.copy(POM, folder)
        copy_jars(folder)

    return _cached(f"kafka-{zlib.crc32(POM.read_bytes()):08x}", "Apache Kafka, with Maven", fetch) / "jars"


def copy_jars(folder: Path) -> None:
    """Put the dependencies of the folder's `pom.xml` in its `jars`."""
    maven = shutil.which("mvn") or _java_and_maven() / "bin/mvn"
    command = [maven, "-q", "-B", "dependency:copy-dependencies", "-DoutputDirectory=jars"]
    environment = os.environ | {"JAVA_HOME": str(java().resolve().parents[1])}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise OSError(re.sub(r"\x1b\[\d*m", "", done.stdout + done.stderr))


def _java_and_maven() -> Path:
    def fetch(folder: Path) -> None:
        _install(folder, f"openjdk>={OLDEST_JAVA},<22", "maven>=3.8,<4")
        # Trust what the machine trusts, as its own Java would. A company's proxy has an authority of its own.
        if bundle := ssl.get_default_verify_paths().cafile:
            (store := folder / "lib/jvm/lib/security/cacerts").unlink()
            subprocess.run([folder / "bin/java", POM.with_name("TrustStore.java"), bundle, store], check=True)

    return _cached("java", "Java and Maven from conda-forge", fetch)


def _install(folder: Path, *packages: str) -> None:
    async def install() -> None:
        import rattler

        machine = rattler.VirtualPackage.detect()
        found = await rattler.solve(["conda-forge"], packages, virtual_packages=machine)
        await rattler.install(found, target_prefix=folder, show_progress=False)

    with ThreadPoolExecutor(1) as thread:  # The caller may have an event loop of its own.
        thread.submit(asyncio.run, install()).result()


def _cached(name: str, description: str, fetch: Callable[[Path], None]) -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "reputation-stream"
    folder = cache / name
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with (cache / f"{name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (folder / "complete").exists():
                log.info("fetching %s, once", description)
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                fetch(folder)
                (folder / "complete").touch()
    except ReputationError:
        raise
    except Exception as error:  # Rattler's errors have no common base.
        cause = str(error).strip().partition("\n")[0][:300]
        raise ReputationError(f"could not fetch {description}: {cause}") from None
    return folder
