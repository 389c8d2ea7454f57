"""Reads each kind of output into JSON values, so that one comparison serves them all."""
import collections
import csv
import gzip
import json


def read_lines(output):
    return output.decode().splitlines()


def read_names(output):
    """Lines whose order does not matter, and to which more may be added."""
    return dict.fromkeys(read_lines(output), True)


def read_csv(output):
    """A script may pick cells by their place, so the header's order is part of the answer."""
    reader = csv.DictReader(output.decode().splitlines(keepends=True))
    rows = list(reader)
    return {"header": {name: place for place, name in enumerate(reader.fieldnames)}, "rows": rows}


def read_folded(output):
    stacks = collections.Counter()
    for line in read_lines(output):
        stack, microseconds = line.rsplit(" ", 1)
        stacks[stack] += int(microseconds)
    return dict(stacks)


def read_varint(stream):
    value = 0
    for place, byte in enumerate(stream):
        value |= (byte & 0x7F) << (7 * place)
        if byte < 0x80:
            return value
    return None


def read_message(data):
    """Returns the values of each field of a protobuf message of integers and bytes."""
    stream = iter(data)
    fields = collections.defaultdict(list)
    while (key := read_varint(stream)) is not None:
        value = read_varint(stream)
        if key & 7 == 2:
            value = bytes(next(stream) for _ in range(value))
        fields[key >> 3].append(value)
    return fields


def unpack(values):
    """A repeated integer field may come packed or not."""
    numbers = []
    for value in values:
        if isinstance(value, int):
            numbers.append(value)
        else:
            stream = iter(value)
            numbers.extend(iter(lambda: read_varint(stream), None))
    return numbers


def first(message, field):
    return message[field][0] if message[field] else 0


def read_pprof(output):
    """Sums each kind of value by stack and by label. The fields' numbers are pprof's."""
    profile = read_message(gzip.decompress(output))
    texts = [text.decode() for text in profile[6]]
    kinds = [f"{texts[first(kind, 1)]} {texts[first(kind, 2)]}"
             for kind in map(read_message, profile[1])]
    functions = {first(function, 1): texts[first(function, 2)]
                 for function in map(read_message, profile[5])}
    locations = {first(location, 1): [functions[first(read_message(line), 1)] for line in location[4]]
                 for location in map(read_message, profile[4])}
    sums = collections.defaultdict(collections.Counter)
    for sample in map(read_message, profile[2]):
        stack = ";".join(name for place in unpack(sample[1]) for name in locations[place])
        labels = [f"{texts[first(label, 1)]}={texts[first(label, 2)] or first(label, 3)}"
                  for label in map(read_message, sample[3])]
        for label in ["all"] + labels:
            sums[f"{label} {stack}"].update(dict(zip(kinds, unpack(sample[2]))))
    return {key: dict(values) for key, values in sums.items()}


READERS = {
    "json": json.loads,
    "csv": read_csv,
    "folded": read_folded,
    "pprof": read_pprof,
    "lines": read_lines,
    "names": read_names,
    "status": lambda output: None,
}
