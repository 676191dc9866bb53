import threading

from werkzeug.serving import WSGIRequestHandler, make_server

from annotator.web.app import create_app


class OneRequestEach(WSGIRequestHandler):
    protocol_version = "HTTP/1.0"  # so that no connection outlives `stop`

    def log(self, *args):
        pass


class Served:
    """A project on a free loopback port. It can be stopped, and started again on the same port."""

    def __init__(self, project):
        self.project, self.port, self.server = project, 0, None

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def start(self):
        app = create_app(self.project)
        self.server = make_server("127.0.0.1", self.port, app, threaded=True, request_handler=OneRequestEach)
        self.port = self.server.server_port
        threading.Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()

    def stop(self):
        if self.server:
            self.server.shutdown()
            self.server.server_close()
            self.server = None
