"""Waits for a reply that never comes."""
import pathlib
import queue


class Client:
    def fetch(self):
        pathlib.Path("waiting").touch()
        queue.Queue().get()


Client().fetch()
