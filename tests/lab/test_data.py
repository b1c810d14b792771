import gzip
import hashlib
import socket

import numpy as np
import pytest

from tests.lab.support import as_idx
from tutor.training import idx
from tutor.training.data import SHIPPED, held_out, load
from tutor.training.strokes import as_digit


def test_the_shipped_split_is_mnists():
    data = load("mnist-small")
    assert (len(data.train), len(data.validation), len(data.test)) == (5500, 500, 10_000)
    assert data.train.labels[:10].tolist() == [5, 0, 4, 1, 9, 2, 1, 3, 1, 4]
    assert data.validation.labels[-3:].tolist() == [5, 6, 8]
    assert "Attribution-ShareAlike 3.0" in (SHIPPED.parent / "README.md").read_text()


def test_the_shipped_test_set_has_the_published_checksums():
    for file, array in zip(idx.FILES[2:], (held_out().images, held_out().labels), strict=True):
        assert hashlib.md5(as_idx(array)).hexdigest() == file.md5


def test_the_small_set_never_stands_in_for_the_large_one():
    with pytest.raises(idx.DataError, match="needs all of MNIST"):
        load("mnist")


def test_files_are_read_packed_or_not_under_either_spelling(idx_folder):
    packed = idx_folder / "train-images-idx3-ubyte.gz"
    (idx_folder / "train-images.idx3-ubyte").write_bytes(gzip.decompress(packed.read_bytes()))
    packed.unlink()
    misnamed = idx_folder / "t10k-labels-idx1-ubyte.gz"
    misnamed.write_bytes(gzip.decompress(misnamed.read_bytes()))
    images, _, _, test_labels = idx.read_folder(idx_folder)
    np.testing.assert_array_equal(images, held_out().images[:300])
    np.testing.assert_array_equal(test_labels, held_out().labels[-100:])


@pytest.mark.parametrize(
    "damage",
    [
        lambda packed: packed[:-40],
        lambda packed: packed[:30] + bytes(40) + packed[70:],
        lambda packed: gzip.decompress(packed)[:-1] + b"\x0a",
        lambda packed: b"",
    ],
)
def test_a_damaged_file_is_named(idx_folder, damage):
    path = idx_folder / "train-labels-idx1-ubyte.gz"
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(idx.DataError, match=r"train-labels-idx1-ubyte\.gz is damaged"):
        idx.read_folder(idx_folder)


def test_a_missing_file_is_named(idx_folder):
    (idx_folder / "t10k-images-idx3-ubyte.gz").unlink()
    with pytest.raises(idx.DataError, match="no t10k-images-idx3-ubyte"):
        idx.read_folder(idx_folder)


def test_a_download_fetches_only_what_is_missing_or_damaged(mirror, tmp_path):
    folder = tmp_path / "fetched"
    idx.download(folder)
    (folder / "train-labels-idx1-ubyte.gz").write_bytes(b"spoilt")
    idx.download(folder)
    assert mirror[4:] == ["/train-labels-idx1-ubyte.gz"]
    assert len(idx.read_folder(folder)[1]) == 300


@pytest.mark.parametrize(("served", "error"), [(b"spoilt", "arrived damaged"), (None, "could not be downloaded")])
def test_a_bad_download_is_named_and_not_kept(mirror, idx_folder, tmp_path, served, error):
    path = idx_folder / "train-images-idx3-ubyte.gz"
    path.write_bytes(served) if served else path.unlink()
    with pytest.raises(idx.DataError, match=f"{path.name} {error}"):
        idx.download(tmp_path / "fetched")
    assert list((tmp_path / "fetched").iterdir()) == []


def test_a_silent_download_times_out_and_is_tried_again(tmp_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(idx, "ADDRESS", f"http://127.0.0.1:{silent.getsockname()[1]}/")
        monkeypatch.setattr(idx, "TIMEOUT_SECONDS", 0.1)
        monkeypatch.setattr(idx, "RETRIES", 1)
        with pytest.raises(idx.DataError, match="could not be downloaded"):
            idx.download(tmp_path)
        silent.settimeout(5)
        for _ in range(2):
            with silent.accept()[0] as connection:
                assert connection.recv(100).startswith(b"GET /train-images")


def test_a_drawing_is_sized_and_centred_as_mnists_digits_are():
    seven = np.array([(0, 0), (60, 0), (25, 100)])
    image = as_digit([seven.tolist()])
    np.testing.assert_allclose(as_digit([(seven / 4 + 200).tolist()]), image, atol=1e-6)
    assert 19 <= np.count_nonzero(image.max(axis=1) > 127) <= 21
    for axis in (0, 1):
        real = held_out().images.sum(axis=(0, axis + 1))
        centres = (np.average(np.arange(28), weights=weights) for weights in (image.sum(axis=axis), real))
        assert next(centres) == pytest.approx(next(centres), abs=0.2)
    assert as_digit([[(5, 5)]]).max() == 255
