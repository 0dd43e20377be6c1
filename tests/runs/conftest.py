import json
import os
import uuid
from pathlib import Path

import pytest

from tests.cli.conftest import run, staff_book  # noqa: F401


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr("patternner.formats.batching.BATCH_BYTES", 400)
    monkeypatch.setattr("patternner.formats.source._BLOCK_BYTES", 400)
    monkeypatch.setattr("patternner.runs.resume.CHECKPOINT_SECONDS", 0)


@pytest.fixture
def many(run, tmp_path, small_batches):  # noqa: F811
    """Sixty records in many.jsonl, with ids that repeat or are missing, and one broken line."""
    lines = [
        json.dumps({"text": f"Soon, Mia Dunn flew to Bern {n}.", "n": n} | with_id)
        for n, with_id in enumerate([{"id": "same"}, {}, {"id": 7}] * 20)
    ]
    lines.insert(4, '{"text": ')
    (tmp_path / "many.jsonl").write_text("\n".join(lines))
    return tmp_path / "many.jsonl"


class Bucket:
    """A bucket, as another client than patternner's sees it."""

    def __init__(self, client):
        self.client, self.name = client, uuid.uuid4().hex
        client.create_bucket(Bucket=self.name)

    def __str__(self):
        return f"s3://{self.name}"

    def write(self, key, data):
        self.client.put_object(Bucket=self.name, Key=key, Body=data)

    def delete(self, key):
        self.client.delete_object(Bucket=self.name, Key=key)

    def put(self, path):
        for file in filter(Path.is_file, [Path(path), *Path(path).rglob("*")]):
            self.write(file.as_posix(), file.read_bytes())

    def contents(self, folder):
        listed = self.client.list_objects_v2(Bucket=self.name, Prefix=f"{folder}/")
        return {
            key.removeprefix(f"{folder}/"): self.client.get_object(Bucket=self.name, Key=key)[
                "Body"
            ].read()
            for key in (entry["Key"] for entry in listed.get("Contents", ()))
        }


@pytest.fixture(scope="session")
def s3_endpoint():
    server = pytest.importorskip("moto.server").ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield "http://{}:{}".format(*server.get_host_and_port())
    server.stop()


@pytest.fixture
def bucket(s3_endpoint, monkeypatch):
    """An empty bucket on a server on loopback. No setting of this machine can lead elsewhere."""
    boto3, s3fs = map(pytest.importorskip, ("boto3", "s3fs"))
    for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_"))]:
        monkeypatch.delenv(name)
    settings = {
        "AWS_ENDPOINT_URL": s3_endpoint,
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "BOTO_CONFIG": os.devnull,
        "FSSPEC_CONFIG_DIR": os.devnull,
        "no_proxy": "127.0.0.1",
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr("fsspec.config.conf", {})
    s3fs.S3FileSystem.clear_instance_cache()
    yield Bucket(boto3.Session().client("s3"))
    s3fs.S3FileSystem.clear_instance_cache()
