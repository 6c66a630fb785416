"""What can go wrong."""


class Error(Exception):
    """Any error of this package."""


class ServerError(Error):
    """The server refused a request. `code` is the protocol's, such as "no_such_set"."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code, self.message = code, message

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"


class TransportError(Error, ConnectionError):
    """The connection is gone. A write that was under way may or may not have happened."""
