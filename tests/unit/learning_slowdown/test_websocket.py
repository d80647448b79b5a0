"""The server extension's kernel connections, in a real Jupyter Server."""

import os
import subprocess
import sys

import pytest

from learning_slowdown.websocket import enable_no_delay
from tests.support.servers import find_free_port

PRINT_NO_DELAY = """
import asyncio, socket, sys
from jupyter_server.serverapp import ServerApp
from tornado.websocket import websocket_connect

async def connect_to_kernel():
    server = ServerApp.instance()
    server.initialize([f"--port={sys.argv[1]}", "--ip=127.0.0.1", "--IdentityProvider.token=t"])
    kernel_id = await server.kernel_manager.start_kernel()
    url = f"ws://127.0.0.1:{server.port}/api/kernels/{kernel_id}/channels?token=t"
    await (await websocket_connect(url)).read_message()
    (connection,) = server.kernel_websocket_connection_class._open_sockets
    stream = connection.websocket_handler.ws_connection.stream
    print(bool(stream.socket.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)))
    await server.kernel_manager.shutdown_all(now=True)

asyncio.run(connect_to_kernel())
"""


@pytest.mark.slow
def test_a_kernel_connection_has_tcp_nodelay(tmp_path):
    command = [sys.executable, "-c", PRINT_NO_DELAY, str(find_free_port())]
    directories = dict.fromkeys(["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR"], str(tmp_path))
    result = subprocess.run(
        command, cwd=tmp_path, env=os.environ | directories, capture_output=True, text=True
    )
    assert result.stdout == "True\n", result.stderr


def test_a_configured_connection_class_is_kept():
    settings = {"kernel_websocket_connection_class": object}
    enable_no_delay(settings)
    assert settings["kernel_websocket_connection_class"] is object
