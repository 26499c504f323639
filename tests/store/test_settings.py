import pytest
from pydantic import ValidationError

from attractory.store.settings import Settings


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
