"""A stand-in for a server of OpenAI's chat completions, on loopback."""

import json
import math
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "s3cret-key-456"


class ChatServer(ThreadingHTTPServer):
    """Answers 2 where the user's turn says "idiot", and else 0.

    It refuses "REFUSE" and answers "NONSENSE" with nonsense. `script` maps a request's number to
    its answer. `rejects` holds options that it answers with a 400, and `ignores` ones it leaves.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.headers, self.times, self.paid = [], [], [], []
        self.script, self.rejects, self.ignores = {}, (), ()
        self.key, self.seconds, self.on_request = None, 0, lambda number: None
        self.at_once = self.most_at_once = 0
        self._lock = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_chat(self, headers, request):
        with self._lock:
            self.requests.append(request)
            self.headers.append(headers)
            self.times.append(time.monotonic())
            number, self.at_once = len(self.requests), self.at_once + 1
            self.most_at_once = max(self.most_at_once, self.at_once)
        self.on_request(number)
        time.sleep(self.seconds)
        answer = self.script.get(number) or self._answer(headers, request)
        with self._lock:
            self.at_once -= 1
            if answer[0] == 200:
                self.paid.append(request["messages"][-1]["content"])
        return answer

    def _answer(self, headers, request):
        if self.key and headers.get("Authorization") != f"Bearer {self.key}":
            return failure(401, f"Incorrect key: {headers.get('Authorization')}")
        if rejected := [name for name in self.rejects if name in request]:
            advice = " Use max_completion_tokens." * (rejected[0] == "max_tokens")
            return failure(400, f"Unsupported parameter: {rejected[0]}.{advice}")
        asked = request.keys() - set(self.ignores)
        text = request["messages"][-1]["content"]
        if "REFUSE" in text:
            return completion("I'm sorry, I can't rate this from 0 to 3.")
        if "NONSENSE" in text:
            return completion("2 bananas", {"2": 0.9} if "logprobs" in asked else None)
        shares = (
            {"2": 0.6, "0": 0.1, " 2": 0.1, "The": 0.2} if "idiot" in text else {"0": 0.9, "1": 0.1}
        )
        digit = next(iter(shares))
        if "response_format" in asked:
            return completion(json.dumps({"code": int(digit)}))
        return completion(digit, shares if "logprobs" in asked else None)


def completion(text, shares=None, **choice):
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": "stop"} | choice
    if shares:
        top = [{"token": token, "logprob": math.log(share)} for token, share in shares.items()]
        choice["logprobs"] = {"content": [top[0] | {"top_logprobs": top}]}
    return 200, {"model": "stand-in-1", "choices": [choice]}, {}


def failure(status, message, headers=None):
    return status, {"error": {"message": message}}, headers or {}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, body, headers = failure(404, "Not found.")
        if self.path == "/v1/chat/completions":
            status, body, headers = self.server.handle_chat(self.headers, request)
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass
