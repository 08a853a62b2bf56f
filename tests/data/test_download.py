import hashlib
import http.server
import pickle
import threading
from pathlib import Path

import pooch
import pytest

import hoge_np as hg
from hoge_np.data import download
from hoge_np.data.formats.planetoid import read_pickle

FILE, CONTENT = "planetoid/ind.tiny.x", b"the right bytes"


@pytest.fixture
def server(monkeypatch, tmp_path):
    """A server on loopback in place of the real host, and empty data and cache folders."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            httpd.requests.append(self.path)
            self.send_response(503 if len(httpd.requests) <= httpd.failures else 200)
            self.end_headers()
            self.wfile.write(httpd.answer)

        def log_message(self, *_):
            pass

    httpd = http.server.HTTPServer(("127.0.0.1", 0), Handler)
    httpd.requests, httpd.answer, httpd.failures = [], CONTENT, 0
    threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setattr(download, "HOST", f"http://127.0.0.1:{httpd.server_port}")
    monkeypatch.setattr(download, "checksums", lambda _: {FILE: hashlib.sha256(CONTENT).hexdigest()})
    monkeypatch.setattr(pooch.core.time, "sleep", lambda _: None)
    monkeypatch.setattr(pooch, "os_cache", lambda _: tmp_path / "cache")
    monkeypatch.setenv("HOGE_NP_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield httpd
    httpd.shutdown()
    httpd.server_close()


def test_a_file_is_downloaded_once(server, tmp_path):
    for _ in range(2):
        assert (download.fetch("") / FILE).read_bytes() == CONTENT
    assert server.requests == [
        "/kimiyoung/planetoid/af6abf468a772cc055bec88c52e4d6f51b7c37e3/data/ind.tiny.x"
    ]
    assert (tmp_path / "data" / FILE).exists()


def test_a_download_is_tried_again_and_others_can_read_it(server):
    server.failures = 2
    path = download.fetch("") / FILE
    assert (path.read_bytes(), len(server.requests)) == (CONTENT, 3)
    assert path.stat().st_mode & 0o044 == 0o044


def test_a_page_in_place_of_the_file_is_not_cached(server, tmp_path):
    server.answer = b"<html>Please log in</html>"
    with pytest.raises(hg.HogeError, match="failed its checksum.*save the file by hand"):
        download.fetch("")
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_with_no_network_the_error_says_what_to_put_where(server, tmp_path):
    server.shutdown()
    server.server_close()
    with pytest.raises(hg.HogeError) as caught:
        download.fetch("")
    assert download.url_of(FILE) in str(caught.value)
    assert str(tmp_path / "data" / FILE) in str(caught.value)


def test_a_damaged_copy_is_reported_and_kept(server):
    path = download.fetch("") / FILE
    path.write_bytes(b"edited")
    with pytest.raises(hg.HogeError, match="fails its checksum"):
        download.fetch("")
    assert path.read_bytes() == b"edited"


def test_a_read_only_folder_without_the_file_gives_way_to_the_cache(server, tmp_path, monkeypatch):
    (tmp_path / "data").mkdir()
    monkeypatch.setattr(download, "can_write", lambda folder: folder != tmp_path / "data")
    assert download.fetch("") == tmp_path / "cache"


def test_every_known_file_has_an_address():
    files = download.checksums("")
    assert len({download.url_of(file) for file in files}) == len(files) == 24 + 30 + 48 + 4 + 4


def test_a_pickle_cannot_run_code(tmp_path):
    class Toucher:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    (tmp_path / "file").write_bytes(pickle.dumps(Toucher()))
    with pytest.raises(hg.HogeError, match="allow-list"):
        read_pickle(tmp_path / "file")
    assert not (tmp_path / "ran").exists()
