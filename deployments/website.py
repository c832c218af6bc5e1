"""The process of the site under `serve`. It is given neither Prefect's address nor its password."""

import socket
import sys

from rankwalk.deployments.children import end_with_parent
from rankwalk.deployments.home import Home
from rankwalk.site.server import serve
from rankwalk.workspace.paths import Workspace

if __name__ == "__main__":
    end_with_parent()
    workspace, listener = Workspace(sys.argv[1]), socket.socket(fileno=int(sys.argv[2]))
    serve(workspace, listener, sys.argv[3], on_change=Home.of(workspace).wake_file.touch)
