"""stalled_mount.py FOLDER   Mounts a FUSE file system that takes every look-up and answers none.

Once a request has been taken, not even SIGKILL ends its caller. All go on when this program ends.
It prints a line when it has mounted, and one for each look-up.
"""
import errno
import os
import signal
import struct
import subprocess
import sys

LIFE_S = 300
LOOKUP, INIT, INTERRUPT = 1, 26, 36
PROTOCOL = (7, 22)

signal.alarm(LIFE_S)
device = os.open("/dev/fuse", os.O_RDWR)
options = f"fd={device},rootmode=40000,user_id=0,group_id=0,allow_other"
subprocess.run(["mount", "-i", "-c", "-t", "fuse", "-o", options, "stalled", sys.argv[1]],
               pass_fds=[device], check=True)
print("mounted", flush=True)


def answer(request_id, error, body=b""):
    os.write(device, struct.pack("=IiQ", 16 + len(body), -error, request_id) + body)


while True:
    _, operation, request_id = struct.unpack_from("=IIQ", os.read(device, 1 << 20))
    if operation == INIT:
        answer(request_id, 0, struct.pack("=IIIIHHI", *PROTOCOL, 0, 0, 0, 0, 4096))
    elif operation == LOOKUP:
        print("stalled", flush=True)
    elif operation != INTERRUPT:
        answer(request_id, errno.ENOSYS)
