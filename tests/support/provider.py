"""An OpenAI-compatible provider on loopback, whose answers a test scripts."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MODEL = "openai-api/mock/model"
KEY = "sk-mock-0123456789abcdef"
HANG_UP = None


def says(text, finish_reason="stop"):
    message = {"role": "assistant", "content": text}
    return 200, {
        "id": "mock",
        "object": "chat.completion",
        "created": 0,
        "model": "model-2026",
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110},
    }


def free(response):
    status, body = response
    return status, {**body, "usage": dict.fromkeys(body["usage"], 0)}


def is_preflight(request):
    return "This checks the connection." in str(request.get("messages", "")[-1:])


def fails(status, message="the provider is unwell", code=None):
    return status, {"error": {"message": message, "type": "error", "code": code}}


def observation_in(request):
    return json.loads(request["messages"][-1]["content"])


def catalog_in(request):
    """The actions that a request's schema offers, each with its targets and least magnitude."""
    fields = request["response_format"]["json_schema"]["schema"]["properties"]
    return [
        {
            "action": action,
            "targets": edict["target"].get("enum", []),
            "magnitude_min": edict["magnitude"]["enum"][0],
        }
        for edict in (each["properties"] for each in fields["decision"]["anyOf"][1:])
        for action in edict["action"]["enum"]
    ]


def steady(request):
    """An answer that depends on the observation alone."""
    if observation_in(request)["visible_state"]["population"] % 2:
        decision = {"type": "abstain"}
    else:
        decision = {"type": "edict", "action": "CLEAR_LAND", "target": "hill", "magnitude": 2}
    return says(json.dumps({"rationale": "why not", "decision": decision}))


class Provider:
    def __init__(self):
        self.respond = steady
        self.requests = []
        self.respond_to_preflight = lambda request: free(says("{}"))
        self.preflights = []
        """Kept apart, so that a test's script and its counts concern the real calls."""
        provider = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                if is_preflight(request):
                    provider.preflights.append(request)
                    response = provider.respond_to_preflight(request)
                else:
                    provider.requests.append(request)
                    response = provider.respond(request)
                if response is HANG_UP:
                    return
                status, body = response
                content = body if isinstance(body, bytes) else json.dumps(body).encode()
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(content)))
                self.send_header("Retry-After-Ms", "1")
                self.end_headers()
                self.wfile.write(content)

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        # A client that overflows the default queue of five waits a second to connect again.
        self._server.socket.listen(128)
        self._server.handle_error = lambda *arguments: None
        url = f"http://127.0.0.1:{self._server.server_port}/v1"
        self.environment = {"MOCK_BASE_URL": url, "MOCK_API_KEY": KEY}

    def after(self, calls, then):
        """Answer well so many times, and from then on with `then`."""
        remaining = iter(range(calls))
        self.respond = lambda request: then if next(remaining, None) is None else steady(request)

    def die(self):
        self._server.shutdown()
        self._server.server_close()

    def __enter__(self):
        # The server notices a shutdown only when it polls, which by default takes half a second.
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *arguments):
        self.die()
