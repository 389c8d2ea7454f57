"""A stand-in for siteprofd on loopback, for answers that the real one cannot be made to give.

Each argument is STATUS:FILE, or "hang". Requests get them in turn, and the last one ever after.
Its clock is $CLOCK_AHEAD_S ahead. It writes its port to ./port and each request's target to
./requests, and stops after a minute.
"""

import http.server
import os
import pathlib
import signal
import sys
import time

LIFE_S = 60
answers = sys.argv[1:]


class Handler(http.server.BaseHTTPRequestHandler):
    def date_time_string(self, timestamp=None):
        return super().date_time_string(time.time() + int(os.environ.get("CLOCK_AHEAD_S", "0")))

    def do_GET(self):
        with open("requests", "a", encoding="utf-8") as log:
            print(self.path, file=log)
        answer = answers.pop(0) if len(answers) > 1 else answers[0]
        if answer == "hang":
            signal.pause()
        status, name = answer.split(":")
        body = pathlib.Path(name).read_bytes()
        self.send_response(int(status))
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


signal.alarm(LIFE_S)
server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
pathlib.Path("port").write_text(str(server.server_port), encoding="utf-8")
server.serve_forever()
