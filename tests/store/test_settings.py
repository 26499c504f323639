from contextlib import nullcontext
from types import SimpleNamespace

import psutil
import pytest
from pydantic import ValidationError

from attractory.store.errors import SetupError
from attractory.store.settings import Settings
from attractory.store.store import Store


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("database_url", "mysql://ada:secret@127.0.0.1/lab"),
        ("database_url", "postgresql://ada:top@secret@127.0.0.1/lab"),
        ("database_url", "sqlite://"),
        ("broker_url", "127.0.0.1:6379"),
        ("token", "secret\n"),
        ("quota_gb", "inf"),
    ],
)
def test_a_bad_setting_is_named_and_not_shown(tmp_path, name, value):
    with pytest.raises(ValidationError, match=name) as refusal:
        Settings(home=tmp_path, **{name: value})
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize(("folder", "is_refused"), [("share/ada", True), ("share/disk/ada", False)])
def test_an_embedded_home_on_a_network_share_is_refused(folder, is_refused, tmp_path, monkeypatch):
    kinds = {"/": "ext4", tmp_path / "share": "nfs4", tmp_path / "share/disk": "xfs"}
    mounts = [SimpleNamespace(mountpoint=str(at), fstype=kind) for at, kind in kinds.items()]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)
    with pytest.raises(SetupError, match="network share") if is_refused else nullcontext():
        assert Store.from_settings(Settings(home=tmp_path / folder)).database.is_sqlite
