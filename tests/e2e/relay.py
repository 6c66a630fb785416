"""Stands between a node and a test's own PostgreSQL, and misbehaves on request."""

import socket
import struct
import threading
import time
from contextlib import suppress
from typing import Callable

COMMIT = b"Q" + struct.pack(">i", 11) + b"COMMIT\0"
LOCK = b"1751609956, 1"
NOTIFICATION = b"A"
READY = b"Z"


class Relay:
    def __init__(self, port: int) -> None:
        self.port = port
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.conninfo = (f"host=127.0.0.1 port={self.listener.getsockname()[1]} user=hitgrid "
                         "dbname=postgres sslmode=disable gssencmode=disable connect_timeout=2")
        self.silent = False  # Nothing passes, and nothing is closed.
        self.drops_notifications = False
        self.cuts = ""  # "before" or "after" the commit of the next write.
        self.before_lock: Callable[[], object] | None = None  # Called once.
        self.stalls_at = 1 << 30  # The size of a message that the node stops reading at.
        self.stalled = False
        self.round_trips = 0
        self.rate = float("inf")  # Bytes a second, each way.
        self.allowance = 1 << 60  # How many more of the node's bytes get through.
        self.sockets: list[socket.socket] = [self.listener]
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self) -> None:
        with suppress(OSError):
            while True:
                node, _ = self.listener.accept()
                database = socket.create_connection(("127.0.0.1", self.port))
                self.sockets += [node, database]
                for end in node, database:
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                for carry in self.carry_up, self.carry_down:
                    threading.Thread(target=carry, args=(node, database), daemon=True).start()

    def deliver(self, end: socket.socket, data: bytes) -> None:
        for start in range(0, len(data), 1 << 16):
            part = data[start:start + (1 << 16)]
            if delay := len(part) / self.rate:
                time.sleep(delay)
            end.sendall(part)

    def carry_up(self, node: socket.socket, database: socket.socket) -> None:
        is_write = False
        with suppress(OSError):
            while data := node.recv(1 << 16):
                is_write = LOCK in data or (is_write and b"BEGIN" not in data)
                if LOCK in data and self.before_lock:
                    action, self.before_lock = self.before_lock, None
                    action()
                if data == COMMIT and is_write and self.cuts:
                    when, self.cuts = self.cuts, ""
                    node.shutdown(socket.SHUT_RDWR)
                    database.sendall(data if when == "after" else b"")
                    break
                self.allowance -= len(data)
                self.deliver(database, b"" if self.silent or self.allowance < 0 else data)
        with suppress(OSError):
            database.shutdown(socket.SHUT_WR)

    def carry_down(self, node: socket.socket, database: socket.socket) -> None:
        with suppress(OSError), database.makefile("rb") as messages:
            while header := messages.read(5):
                [size] = struct.unpack(">i", header[1:])
                if size >= self.stalls_at:
                    self.stalls_at, self.stalled = 1 << 30, True
                    return
                message = header + messages.read(size - 4)
                self.round_trips += header[:1] == READY
                if not (self.silent or self.drops_notifications and header[:1] == NOTIFICATION):
                    self.deliver(node, message)
            node.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        for each in self.sockets:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()
