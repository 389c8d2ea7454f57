"""Holds 20 MiB in one object, and as much in small ones that the interpreter carves from arenas."""
import json
import os


def read_table():
    return bytearray(20 << 20)


def parse_records():
    return json.loads("[" + ",".join(['"' + "x" * 200 + '"'] * 80000) + "]")


table = read_table()
records = parse_records()
os._exit(0)
