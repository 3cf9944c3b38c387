"""A loopback chat endpoint that knows the gold trees, and can misbehave."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import conllu

from depspectrum.data.sentences import composed


class Endpoint(ThreadingHTTPServer):
    def __init__(self, *treebanks):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.trees = {}
        self.learn(*treebanks)
        self.faults = []  # of the next requests: None, a status, a status and body, or a name
        self.requests = []
        self.says_how_long = True
        self.keys = set()
        self.headers = []
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def learn(self, *treebanks):
        for sentence in (s for path in treebanks for s in conllu.parse(path.read_text())):
            self.trees[tuple(composed(word["form"]) for word in sentence)] = [
                {"id": w["id"], "lemma": w["form"], "upos": w["upos"], "head": w["head"]}
                | {"label": w["deprel"]}
                for w in sentence
            ]

    def settings(self, **changes):
        own = {"url": self.url, "model": "oracle", "parallel": 1, "key_variable": None}
        return {f"endpoint.{key}": value for key, value in (own | changes).items()}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append(request)
        server.headers.append(str(self.headers))
        server.keys.add(key := self.headers["Authorization"].removeprefix("Bearer "))
        fault = server.faults.pop(0) if server.faults else None
        words = json.loads(request["messages"][-1]["content"].splitlines()[-1])
        text = json.dumps(server.trees[tuple(form for _, form in words)])
        message = {"role": "assistant", "content": text[:50] if fault == "cut" else text}
        if fault == "parts":
            message["content"] = [{"type": "thinking"}, {"type": "text", "text": text}]
        ending = {"cut": "length", "broken": "error"}.get(str(fault), "stop")
        body = json.dumps({"choices": [{"index": 0, "message": message, "finish_reason": ending}]})
        if fault == "slow":
            self.connection.recv(1)  # until the client gives up
        elif isinstance(fault, int):
            self.answer(fault, json.dumps({"error": {"message": f"no, with the key {key}"}}))
        elif isinstance(fault, tuple):
            self.answer(fault[0], json.dumps(fault[1]))
        elif fault == "page":
            self.answer(200, "<html>Welcome</html>", "text/html")
        else:
            self.answer(200, body, sent=30 if fault == "drop" else None)

    def answer(self, status, body, kind="application/json", sent=None):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body.encode())))
        if self.server.says_how_long:
            self.send_header("Retry-After-Ms", "1")
        with suppress(ConnectionError):
            self.end_headers()
            self.wfile.write(body.encode()[:sent])

    def log_message(self, *arguments):
        pass
