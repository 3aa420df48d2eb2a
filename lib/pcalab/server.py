"""A Jupyter server extension that sends a kernel's messages to the browser without delay.

The server leaves Nagle's algorithm on, so a short message waits until the one before has been
acknowledged. While a slider is dragged that takes 40 ms, which is twice as long as a frame.
"""

from typing import Any

SETTING = "kernel_websocket_connection_class"


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    usual: Any = server.web_app.settings[SETTING]

    class Prompt(usual):
        def connect(self) -> Any:
            self.websocket_handler.set_nodelay(True)
            return super().connect()

    server.web_app.settings[SETTING] = Prompt
