"""Writes a copy of this interpreter that calls itself Python 3.99."""
import ctypes
import os
import sys


def offset_in_file(address):
    with open("/proc/self/maps") as maps:
        for line in maps:
            addresses, _, offset = line.split()[:3]
            start, end = (int(text, 16) for text in addresses.split("-"))
            if start <= address < end:
                return address - start + int(offset, 16)
    raise LookupError(f"nothing is mapped at {address:#x}")


version = ctypes.c_ulong.in_dll(ctypes.pythonapi, "Py_Version")
with open(sys.executable, "rb") as original:
    content = bytearray(original.read())
content[offset_in_file(ctypes.addressof(version)) + 2] = 99
with open(sys.argv[1], "wb") as copy:
    copy.write(content)
os.chmod(sys.argv[1], 0o755)
