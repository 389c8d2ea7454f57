"""packed_profile.py UPLOAD: writes the envelope's field `profile`, which is one zstd frame."""
import io
import sys

PROFILE_FIELD = 23
WITH_LENGTH = 2


def read_varint(stream):
    value = shift = 0
    while True:
        byte = stream.read(1)[0]
        value |= (byte & 0x7F) << shift
        shift += 7
        if byte < 0x80:
            return value


with open(sys.argv[1], "rb") as file:
    envelope = io.BytesIO(file.read())
while True:
    field, kind = divmod(read_varint(envelope), 8)
    number = read_varint(envelope)
    content = envelope.read(number) if kind == WITH_LENGTH else b""
    if field == PROFILE_FIELD:
        sys.stdout.buffer.write(content)
        break
