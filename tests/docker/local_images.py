"""Images for an engine that can pull none: Debian with the pinned packages, laid out as the published images are."""

import hashlib
import shutil
import subprocess
from pathlib import Path

from uv import find_uv_bin

from lukre_lab.stack.cache import PINS
from lukre_lab.stack.postgres import INSTALLATION, LIBRARIES
from lukre_lab.suite.files import cache_folder

IN_USE = "LUKRE_TEST_LOCAL_IMAGES"
FOLDER = cache_folder() / "test-docker"
LOCKS = {"python": Path(__file__).parents[2] / "requirements.lock", "hermes": PINS / "hermes.lock"}
VERSION = hashlib.sha256(b"".join(path.read_bytes() for path in (*LOCKS.values(), Path(__file__)))).hexdigest()[:12]
IMAGES = {name: f"lukre-test-{name}:{VERSION}" for name in ("python", "postgres", "hermes")}
BASE = "lukre-test-debian"
# Each is built in the folder of the packages that it takes.
RECIPES = {
    "python": f"""FROM {BASE}
RUN python3 -m venv /opt/python
COPY packages /opt/python/lib/python3.11/site-packages
ENV PATH=/opt/python/bin:/usr/bin:/bin
""",
    "postgres": f"""FROM {IMAGES["python"]}
RUN install -d -o nobody /var/lib/postgresql && cd /opt/python/lib/python3.11/site-packages && test -d {LIBRARIES}
ENV PATH=/opt/python/lib/python3.11/site-packages/{INSTALLATION}/bin:/usr/bin:/bin PGDATA=/var/lib/postgresql/data
USER nobody
ENTRYPOINT ["bash", "-ec", "initdb -U postgres -A scram-sha-256 -E UTF8 -N --pwfile=<(echo $POSTGRES_PASSWORD); \
echo host all all all scram-sha-256 >> $PGDATA/pg_hba.conf; exec $0 $@ -c listen_addresses=0.0.0.0"]
""",
    "hermes": f"""FROM {BASE}
RUN python3 -m venv --without-pip /opt/hermes/.venv && useradd -u 10000 -m -d /opt/data hermes
COPY packages /opt/hermes/.venv/lib/python3.11/site-packages
ENV PATH=/opt/hermes/.venv/bin:/usr/bin:/bin
USER hermes
WORKDIR /opt/data
ENTRYPOINT ["python", "-m", "hermes_cli.main"]
""",
}


def download():
    FOLDER.mkdir(parents=True, exist_ok=True)
    if not (FOLDER / "debian.tar").exists():
        root = FOLDER / "debian"
        shutil.rmtree(root, ignore_errors=True)
        subprocess.run(["debootstrap", "--variant=minbase", "--include=python3-venv", "bookworm", root], check=True)
        subprocess.run(["tar", "-C", root, "--exclude=*.deb", "-cf", FOLDER / "unfinished.tar", "."], check=True)
        (FOLDER / "unfinished.tar").rename(FOLDER / "debian.tar")
        shutil.rmtree(root)
    for name, lock in LOCKS.items():
        target = ["--python-version", "3.11", "--compile-bytecode", "--target", FOLDER / name / "packages"]
        subprocess.run([find_uv_bin(), "pip", "install", "-q", *target, "-r", lock], check=True)


def build(client):
    if not client.images.list(BASE):
        client.api.import_image_from_file(str(FOLDER / "debian.tar"), BASE)
    for name, recipe in RECIPES.items():
        if not client.images.list(IMAGES[name]):
            (FOLDER / name).mkdir(exist_ok=True)
            (FOLDER / name / "Dockerfile").write_text(recipe)
            with subprocess.Popen(["tar", "-C", FOLDER / name, "-c", "."], stdout=subprocess.PIPE) as context:
                chunks = iter(lambda: context.stdout.read(1 << 20), b"")
                client.images.build(fileobj=chunks, custom_context=True, tag=IMAGES[name], rm=True)
