"""Scores a pandas table row by row, or by whole columns."""
import sys
import time

import numpy as np
import pandas as pd


def score_rows(table):
    total = 0.0
    for _, row in table.iterrows():
        total += row["mass"] * row["speed"] ** 2
    return total


def score_columns(table):
    return (table["mass"] * table["speed"] ** 2).sum()


score, rows = (score_rows, 5000) if sys.argv[1] == "rows" else (score_columns, 2000000)
table = pd.DataFrame({"mass": np.random.rand(rows), "speed": np.random.rand(rows)})
until = time.thread_time() + 2
while time.thread_time() < until:
    score(table)
