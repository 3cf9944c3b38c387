"""A loopback server for files, Zenodo records and hub repositories, which can misbehave."""

import hashlib
import io
import json
import re
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

COMMIT = "a" * 40


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files = {}
        self.faults = {}  # path -> what goes wrong with the next requests: "cut", or a status
        self.requests = []
        self.resumes = False  # whether it honours Range
        self.retry_after = None
        self.headers = []
        self.bytes_sent = 0
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def add(self, path, content):
        self.files[path] = content.encode() if isinstance(content, str) else content
        return self.url + path

    def add_record(self, number, files):
        links = {name: self.add(f"/{number}/{name}/content", data) for name, data in files.items()}
        listing = [{"key": name, "links": {"self": link}} for name, link in links.items()]
        return self.add(f"/api/records/{number}", json.dumps({"files": listing}))

    def add_repository(self, kind, name, files):
        info = {"id": name, "sha": COMMIT, "siblings": [{"rfilename": file} for file in files]}
        tree = [
            {"type": "file", "path": file, "size": len(data), "oid": hashlib.sha1(data).hexdigest()}
            for file, data in files.items()
        ]
        self.add(f"/api/{kind}s/{name}", json.dumps(info))
        self.add(f"/api/{kind}s/{name}/revision/{COMMIT}", json.dumps(info))
        self.add(f"/api/{kind}s/{name}/tree/{COMMIT}", json.dumps(tree))
        for file, data in files.items():
            self.add(f"{'/datasets' * (kind == 'dataset')}/{name}/resolve/{COMMIT}/{file}", data)

    def as_hub(self, home):
        return {"HF_ENDPOINT": self.url, "HF_HOME": str(home), "HF_HUB_OFFLINE": "0"}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = re.sub("/+", "/", unquote(urlsplit(self.path).path))
        self.server.requests.append(path)
        waiting = self.server.faults.get(path) if self.command == "GET" else None
        fault = waiting.pop(0) if waiting else None
        self.server.headers.append(self.headers)
        if path not in self.server.files or isinstance(fault, int):
            self.send_response(fault or 404)
            if self.server.retry_after:
                self.send_header("Retry-After", self.server.retry_after)
            self.end_headers()
            return
        whole = content = self.server.files[path]
        tag = f'"{hashlib.sha1(whole).hexdigest()}"'
        wanted = re.fullmatch(r"bytes=(\d+)-", self.headers.get("Range", ""))
        if self.server.resumes and wanted and self.headers.get("If-Range", tag) == tag:
            content = whole[int(wanted[1]) :]
            self.send_response(206)
            self.send_header("Content-Range", f"bytes {wanted[1]}-{len(whole) - 1}/{len(whole)}")
        else:
            self.send_response(200)
        self.send_header("Accept-Ranges", "bytes" if self.server.resumes else "none")
        self.send_header("Content-Length", str(len(content)))
        self.send_header("ETag", tag)
        self.send_header("X-Repo-Commit", COMMIT)
        self.end_headers()
        if self.command == "GET":
            sent = content[: len(content) // 2] if fault == "cut" else content
            self.server.bytes_sent += len(sent)
            self.wfile.write(sent)

    do_HEAD = do_GET  # noqa: N815

    def log_message(self, *arguments):
        pass


def archive(kind, files):
    buffer = io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(buffer, "w") as zipped:
            for name, text in files.items():
                zipped.writestr(name, text)
    else:
        with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
            for name, text in files.items():
                entry = tarfile.TarInfo(name)
                entry.size = len(text.encode())
                tar.addfile(entry, io.BytesIO(text.encode()))
    return buffer.getvalue()
