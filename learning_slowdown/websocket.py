"""Low-latency WebSocket connections to kernels, for JupyterLab and the projector."""

from typing import Any

from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection


class NoDelayConnection(ZMQChannelsWebsocketConnection):
    """Sets TCP_NODELAY, which Tornado leaves off.

    A kernel sends a small "busy" message before each reply. Under Nagle's algorithm the reply then
    waits until the browser acknowledges that message, which it can delay by 40 ms or more.
    """

    def connect(self) -> Any:
        self.websocket_handler.set_nodelay(True)
        return super().connect()


def enable_no_delay(settings: dict[str, Any]) -> None:
    """Replace the default connection class in a Tornado application's `settings`, but no other."""
    if settings["kernel_websocket_connection_class"] is ZMQChannelsWebsocketConnection:
        settings["kernel_websocket_connection_class"] = NoDelayConnection
