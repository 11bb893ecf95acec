import stat

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from eba.core.errors import EbaError
from eba.core.signing import Key, is_signed, load_key, make_key


def test_the_public_key_is_that_of_rfc_8032s_first_vector():
    secret = "9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60"
    key = Key(Ed25519PrivateKey.from_private_bytes(bytes.fromhex(secret)))
    assert key.public == "ed25519:d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a"


def test_a_signature_holds_for_one_key_domain_and_value(tmp_path):
    key, other = make_key(tmp_path / "a"), make_key(tmp_path / "b")
    signature = load_key(tmp_path / "a").sign("seal", {"x": 1.0, "y": "é"})
    assert is_signed(key.public.upper(), "seal", {"y": "é", "x": 1}, signature)
    assert not is_signed(other.public, "seal", {"x": 1, "y": "é"}, signature)
    assert not is_signed(key.public, "release", {"x": 1, "y": "é"}, signature)
    assert not is_signed(key.public, "seal", {"x": 2, "y": "é"}, signature)
    assert not is_signed(key.public, "seal", {"x": 2**60}, signature)
    assert not is_signed(key.public, "seal", {}, "not hex")
    assert not is_signed("not a key", "seal", {}, signature)


def test_keygen_keeps_the_key_private_and_never_overwrites_it(eba, tmp_path):
    public = eba("keygen", "my.key", "--json").json["public_key"]
    assert stat.S_IMODE((tmp_path / "my.key").stat().st_mode) == 0o600
    again = eba("keygen", "my.key")
    assert again.code == 2
    assert "already exists" in again.err
    assert eba("keygen", "my.key", "--existing").out.startswith(public)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_key_is_read_as_windows_saves_it(tmp_path, encoding):
    key = make_key(path := tmp_path / "key")
    path.write_text(path.read_text(), encoding, newline="\r\n")
    assert load_key(path).public == key.public


def test_a_file_that_is_no_key_is_refused_without_quoting_it(tmp_path):
    (tmp_path / "key").write_text("hunter2")
    with pytest.raises(EbaError, match="not an unencrypted Ed25519") as refusal:
        load_key(tmp_path / "key")
    assert "hunter2" not in str(refusal.value)
