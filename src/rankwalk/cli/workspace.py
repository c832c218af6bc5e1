from argparse import ArgumentParser
from collections.abc import Callable


def register(add_command: Callable[..., ArgumentParser]) -> None:
    pass
