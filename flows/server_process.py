"""Our Prefect server's own process. It prints its address once it serves, and ends when its standard input closes.

That also happens when the parent is killed outright, so the server never outlives it.
"""

import gc
import os
import socket
import sys
import threading
import time

GRACE_SECONDS = 5


def serve(port: int) -> None:
    """On port 0, which is any, it serves one run and has neither a scheduler nor a UI."""
    server, migrating = None, threading.Lock()

    def end_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        migrating.acquire()  # A database left half made would fail every later run.
        if server is not None and server.started:
            server.should_exit = True  # lets it record the last states
            time.sleep(GRACE_SECONDS)
        os._exit(0)

    threading.Thread(target=end_with_parent, daemon=True).start()
    gc.disable()  # Starting up makes millions of objects and hardly any garbage.
    import uvicorn
    from filelock import FileLock
    from prefect.server.api.server import create_app

    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            with FileLock("start.lock"), migrating:  # Two first runs must not both create the database.
                await super().startup(sockets)
            gc.freeze()
            gc.enable()
            if self.started:
                print(f"http://127.0.0.1:{self.servers[0].sockets[0].getsockname()[1]}/api", flush=True)
                os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # Nobody reads the pipe any more.

    app = create_app(ephemeral=not port)
    # FastAPI prepares a route when it is first tried. Now the run is busy with its imports; later it would wait.
    for route in app.api_app.routes:  # pyright: ignore[reportAttributeAccessIssue]
        route.matches({"type": "http", "method": "GET", "path": "/none", "headers": []})
    server = Server(uvicorn.Config(app, host="127.0.0.1", port=port, log_level="error", lifespan="on"))
    server.run()
    os._exit(0)  # Unloading Prefect would take another second.


if __name__ == "__main__":
    serve(int(sys.argv[1]))
