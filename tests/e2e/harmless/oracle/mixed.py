"""Spends 2.5 seconds in the interpreter, in extension modules and in calls between the two."""
import decimal
import json
import re
import time
import zlib


def nest(depth):
    if depth == 0:
        return [str(decimal.Decimal(number).sqrt()) for number in range(50)]
    return list(map(nest, [depth - 1]))


while time.process_time() < 2.5:
    text = json.dumps(nest(12))
    zlib.compress(re.sub(r"\d\d", lambda match: match[0][::-1], text).encode())
    sorted(text, key=lambda letter: -ord(letter))
