#!/usr/bin/python3
"""read_back.py ARCHIVE_FOLDER|CHROME_FILE: checks an exported trace, and prints what it holds as JSON.

It fails unless slices nest, time goes forward, every message has both its ends and arrives after it was
sent, and nobody leaves a barrier before all have come. An archive is read through otf2-print, and its
messages are paired anew by MPI's rules, as a viewer would."""
import collections
import json
import os
import re
import subprocess
import sys


def require(condition, *words):
    if not condition:
        sys.exit("read_back: " + " ".join(map(str, words)))


class Track:
    def __init__(self, process, name):
        self.process = process
        self.name = name
        self.open = []
        self.slices = []
        self.time = 0

    def advance(self, time):
        require(time >= self.time, "time goes back on", self.process, self.name)
        self.time = time

    def enter(self, function, time):
        self.advance(time)
        self.open.append((function, time))

    def leave(self, function, time):
        self.advance(time)
        require(self.open and self.open[-1][0] == function, function, "is left, but", self.open, "are open")
        stack = ";".join(name for name, _ in self.open)
        self.slices.append((stack, self.open.pop()[1], time))

    def rank(self):
        return int(re.search(r" rank (\d+)", self.process)[1])


def otf2_lines(folder, *options):
    printed = subprocess.run(["otf2-print", "-Werror", *options, f"{folder}/traces.otf2"],
                             capture_output=True, text=True, check=True)
    require(not printed.stderr, printed.stderr)
    return printed.stdout.splitlines()


def field(line, name):
    return re.search(name + r': ("[^"]*"|\w+)', line)[1].strip('"')


class Archive:
    def __init__(self, folder):
        self.tracks = {}
        self.sends = collections.defaultdict(list)
        self.receives = collections.defaultdict(list)
        self.posted = {}
        self.entered = {}
        self.collectives = collections.defaultdict(lambda: collections.defaultdict(list))
        for line in otf2_lines(folder, "--show-global-defs"):
            if line.startswith("LOCATION "):
                self.tracks[line.split()[1]] = Track(field(line, "Group"), field(line, "Name"))
        for line in otf2_lines(folder):
            if event := re.match(r"([A-Z_]+) +(\d+) +(\d+)", line):
                self.take(event[1], self.tracks[event[2]], int(event[3]), line)

    def take(self, kind, track, time, line):
        if kind in ("ENTER", "LEAVE"):
            function = re.search(r'Region: "(.*)" <', line)[1]
            (track.enter if kind == "ENTER" else track.leave)(function, time)
            return
        track.advance(time)
        require(track.open, kind, "is outside any call")
        if kind == "MPI_IRECV_REQUEST":
            self.posted[field(line, "Request")] = (time, len(self.posted))
        elif kind == "MPI_COLLECTIVE_BEGIN":
            self.entered[track] = time
        elif kind == "MPI_COLLECTIVE_END":
            self.take_collective(track, time, line)
        else:
            self.take_message(kind, track, time, line)

    def named_rank(self, line, name):
        found = re.search(name + r': \d+ \("[^"]*" <(\d+)>', line)
        return found and self.tracks[found[1]].rank()

    def take_collective(self, track, time, line):
        comm = re.search(r'Communicator: "[^"]*" <(\d+)>', line)[1]
        self.collectives[comm][track.rank()].append(
            (field(line, "Operation"), self.named_rank(line, "Root"), self.entered.pop(track), time))

    def take_message(self, kind, track, time, line):
        comm = re.search(r'Communicator: "[^"]*" <(\d+)>', line)[1]
        tag, size = int(field(line, "Tag")), int(field(line, "Length"))
        if kind == "MPI_SEND":
            self.sends[track.rank(), self.named_rank(line, "Receiver"), tag, comm].append((time, size))
        else:
            posted = self.posted[field(line, "Request")] if kind == "MPI_IRECV" else (track.open[-1][1], 0)
            self.receives[self.named_rank(line, "Sender"), track.rank(), tag, comm].append((posted, time, size))

    def messages(self):
        require(self.sends.keys() == self.receives.keys(), "a channel has one end only")
        for channel, sends in self.sends.items():
            require(len(sends) == len(self.receives[channel]), "the ends of", channel, "differ in number")
            for (sent, size), (_, arrived, received) in zip(sorted(sends), sorted(self.receives[channel])):
                require(size == received, "in", channel, size, "bytes arrive as", received)
                yield (*channel[:3], size, sent, arrived)

    def meetings(self):
        for by_rank in self.collectives.values():
            require(len({len(calls) for calls in by_rank.values()}) == 1, "a collective lacks a rank")
            for calls in zip(*by_rank.values()):
                operations, roots, starts, ends = zip(*calls)
                require(len(set(operations)) == 1 and len(set(roots)) == 1, "the ranks disagree:", calls)
                if operations[0] in ("BARRIER", "ALLREDUCE"):
                    require(min(ends) >= max(starts), operations[0], "ends before all have come")
                root = "" if roots[0] is None else f" root {roots[0]}"
                yield f"{operations[0]} of {sorted(by_rank)}{root}"


class Chrome:
    def __init__(self, path):
        with open(path, encoding="utf-8") as file:
            events = json.load(file)["traceEvents"]
        processes = {event["pid"]: event["args"]["name"] for event in events if event["name"] == "process_name"}
        self.tracks = {event["tid"]: Track(processes[event["pid"]], event["args"]["name"])
                       for event in events if event["name"] == "thread_name"}
        self.arrows = collections.defaultdict(dict)
        for event in events:
            self.take(event, self.tracks[event["tid"]], round(event["ts"] * 1000))

    def take(self, event, track, time):
        if event["ph"] in "BX":
            track.enter(event["name"], time)
        if event["ph"] in "EX":
            track.leave(event["name"], time + round(event.get("dur", 0) * 1000))
        if event["ph"] in "sf":
            _, start, end = track.slices[-1]
            require(start <= time < end, "an arrow's end is outside its call")
            require(event["ph"] not in self.arrows[event["id"]], "two arrows have one id")
            self.arrows[event["id"]][event["ph"]] = (track.rank(), time, event.get("args"))

    def messages(self):
        for ends in self.arrows.values():
            require(len(ends) == 2, "an arrow has one end only")
            (sender, sent, facts), (receiver, arrived, _) = ends["s"], ends["f"]
            require(facts["to"] == receiver, "an arrow leads to the wrong rank")
            yield sender, receiver, facts["tag"], facts["bytes"], sent, arrived

    def meetings(self):
        return []


def describe_track(track, origin):
    require(not track.open, track.open, "are never left")
    description = {"process": track.process, "name": track.name}
    if track.name.endswith("MPI calls"):
        description["calls"] = collections.Counter(stack for stack, _, _ in track.slices)
    else:
        description["slices"] = [{"stack": stack, "start": (start - origin) / 1e9, "s": (end - start) / 1e9}
                                 for stack, start, end in sorted(track.slices, key=lambda one: one[1])]
    return description


def main(path):
    trace = Archive(path) if os.path.isdir(path) else Chrome(path)
    slices = [one for track in trace.tracks.values() for one in track.slices]
    origin = min(start for _, start, _ in slices)
    messages = list(trace.messages())
    for message in messages:
        require(message[-1] >= message[-2], "this arrives before it was sent:", message)
    json.dump({"tracks": [describe_track(track, origin) for track in trace.tracks.values()],
               "messages": sorted(" ".join(map(str, message[:4])) for message in messages),
               "collectives": collections.Counter(trace.meetings()),
               "s": (max(end for _, _, end in slices) - origin) / 1e9}, sys.stdout, sort_keys=True)


main(sys.argv[1])
